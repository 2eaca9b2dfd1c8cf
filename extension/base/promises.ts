/** Unlike `Promise.all`, it leaves nothing at work when it rejects, so a lock or a folder can be given up. */
export async function allSettledOrThrow<const Work extends unknown[]>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}
