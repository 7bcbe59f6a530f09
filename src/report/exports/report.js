"use strict";

// A click on the title of a column sorts its table, and another click turns the order around.

/**
 * The numbers of a column are in its cells' data-order. A cell without one comes last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} title
 */
function sortListing(table, title) {
  const [head, ...rows] = Array.from(table.rows);
  const isNumeric = title.classList.contains("number");
  const before = title.getAttribute("aria-sort");
  const falls = before === null ? isNumeric : before === "ascending";
  const sign = falls ? -1 : 1;
  rows.sort((one, other) => {
    const [a, b] = [one.cells[title.cellIndex], other.cells[title.cellIndex]];
    if (!isNumeric) {
      return sign * (a.textContent || "").localeCompare(b.textContent || "", "en", { numeric: true });
    }
    if (a.dataset.order === undefined || b.dataset.order === undefined) {
      return Number(a.dataset.order === undefined) - Number(b.dataset.order === undefined);
    }
    return sign * (Number(a.dataset.order) - Number(b.dataset.order));
  });
  Array.from(head.cells).forEach((cell) => cell.removeAttribute("aria-sort"));
  title.setAttribute("aria-sort", falls ? "descending" : "ascending");
  table.tBodies[0].append(...rows);
}

for (const button of document.querySelectorAll(".listing th button")) {
  const [table, title] = [button.closest("table"), button.closest("th")];
  if (table && title) {
    button.addEventListener("click", () => sortListing(table, title));
  }
}
