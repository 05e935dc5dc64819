const STEPS = 3000;
const RATE = 0.5;
/** Draws the weights towards zero, which keeps them steady on a few hundred questions. */
const SHRINKAGE = 0.01;

/** Logistic regression by gradient descent. The first weight is the constant's. */
export function fitLogistic(rows: number[][], labels: boolean[]): number[] {
  const columns = (rows[0] ?? []).map((_, at) => rows.map((row) => row[at] as number));
  const means = columns.map(average);
  const spreads = columns.map((column, at) =>
    Math.sqrt(average(column.map((value) => (value - (means[at] as number)) ** 2)) || 1),
  );
  const scaled = rows.map((row) => [
    1,
    ...row.map((value, at) => (value - (means[at] as number)) / (spreads[at] as number)),
  ]);

  let weights = [0, ...means.map(() => 0)];
  for (let step = 0; step < STEPS; step++) {
    const errors = scaled.map(
      (row, index) => 1 / (1 + Math.exp(-dot(row, weights))) - Number(labels[index]),
    );
    weights = weights.map((weight, at) => {
      const slope = average(scaled.map((row, index) => (row[at] ?? 0) * (errors[index] ?? 0)));
      return weight - RATE * (slope + (at > 0 ? SHRINKAGE * weight : 0));
    });
  }
  const unscaled = spreads.map((spread, at) => (weights[at + 1] as number) / spread);
  return [(weights[0] as number) - dot(unscaled, means), ...unscaled];
}

function average(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function dot(a: number[], b: number[]): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] as number), 0);
}
