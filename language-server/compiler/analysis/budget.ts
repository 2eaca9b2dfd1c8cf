/** The script is too intricate for this level of precision. */
export class OverBudget extends Error {}

/** Bounds a pass by counting its work. A clock would give another graph on a busier machine. */
export class Budget {
  constructor(private left: number) {}

  grant(units: number): void {
    this.left += units;
  }

  spend(units = 1): void {
    this.left -= units;
    if (this.left < 0) throw new OverBudget();
  }
}
