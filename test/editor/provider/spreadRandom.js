/**
 * The editor keys each open model request by `Math.random() * 1e6`, in the window and in the extension host,
 * and mixes up two that clash. Steps of the golden ratio do not clash within 300,000 draws.
 */
exports.spreadRandom = () => {
  let last = Math.random();
  Math.random = () => (last = (last + 0.6180339887498949) % 1);
};
