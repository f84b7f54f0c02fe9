/** Prints aligned columns. A name cannot move the cursor: control characters become spaces. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, ' ')))
  const width = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0))
  for (const row of cells)
    console.log(
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join('  ')
        .trimEnd(),
    )
}
