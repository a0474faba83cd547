// The Table tab: modules and packages by any measure, slow lines, callees and level resolutions.
/** @import {Module, Package, Row} from "./data.js" */
/** @import {Column} from "./rows.js" */
/** @import {Span} from "./spans.js" */
import { calleeTable, lineTable } from "./bodies.js";
import { swatch } from "./colours.js";
import { allModules, modulesByName, neverUsedNames, report } from "./data.js";
import { el, switcher } from "./dom.js";
import { excerpt, marked, matchingFile, pickedModules } from "./highlight.js";
import { spanChoices, statementOf } from "./links.js";
import { pickedPackages } from "./picks.js";
import { RowTable } from "./rows.js";
import { allThreads } from "./spans.js";
import { state } from "./state.js";
import { leftOutWarning } from "./timeline.js";
import { OWNER_LABELS, STATE_LABELS, countText, memoryText, millisecondsText } from "./words.js";

/**
 * @param {Row | Package} row
 * @returns {number} that a package holds, or that a module retains
 */
function moduleCount(row) {
  return "module_count" in row ? row.module_count : row.retained_modules;
}

/**
 * @param {string} counted what the count of modules means
 * @returns {Column<Row>[]}
 */
function costColumns(counted) {
  /** @type {[string, (row: Row) => number, typeof memoryText, string][]} */
  const columns = [
    ["Self", (r) => r.self_us, millisecondsText, "Without its imports, collections and lock waits"],
    ["Total", (r) => r.total_us, millisecondsText, "With all that it happened to import first"],
    ["Retained", (r) => r.retained_us, millisecondsText, "What dropping it would save"],
    ["Modules", moduleCount, countText, counted],
    ["Memory", (r) => r.memory_kb, memoryText, "Its own growth of the resident set"],
    ["Hits", (r) => r.hits, countText, "Imports that found it in sys.modules"],
  ];
  return columns.map(([title, value, write, help]) => {
    return { key: title.toLowerCase(), title, write, help, value };
  });
}

/** @param {Module} module */
function moduleBadge({ state: outcome, name }) {
  const status = STATE_LABELS[outcome] ?? (neverUsedNames.has(name) && "never used");
  const isBad = !["loaded", "preloaded", "unseen"].includes(outcome);
  return status && el(isBad ? "span.badge.bad" : "span.badge", status);
}

/**
 * A package's figures are of all its modules, of which only some may be picked.
 * @param {Row} row
 * @param {number | undefined} count
 */
function pickedBadge(row, count) {
  const all = moduleCount(row);
  return (
    count && count < all && el("span.badge", `${countText(count)} of ${countText(all)} picked`)
  );
}

/** @param {boolean} ofPackages */
function costTable(ofPackages) {
  /** @type {(Row | Module)[]} */
  const items = ofPackages
    ? report.packages
    : allModules.filter((module) => module.span !== null || module.hits);
  const picked = pickedPackages(pickedModules());
  return new RowTable({
    items,
    columns: costColumns(ofPackages ? "Modules in it" : "Modules that it retains"),
    isPicked: (row, modules) => (ofPackages ? picked : modules).has(row.name),
    whenEmpty: "Nothing was imported while tracing.",
    name: (row) => row.name,
    choose: (row) => (ofPackages ? { package: row.name } : { module: row.name }),
    describe: (row) => ({
      label: [swatch(row.paint), ...marked(row.name)],
      badge: [
        "state" in row ? moduleBadge(row) : pickedBadge(row, picked.get(row.name)),
        matchingFile(row.name) && el("div.faint", excerpt(matchingFile(row.name))),
      ],
      remark: OWNER_LABELS[row.owner],
    }),
  });
}

/**
 * Those that failed come first, and then those in the user's code.
 * @param {Span} resolution
 */
function urgency(resolution) {
  const importer = resolution.parent?.text("importer") ?? "";
  const isOwn = importer === "__main__" || modulesByName.get(importer)?.owner === "user";
  return resolution.text("reason") ? 2 : Number(isOwn);
}

function resolutionTable() {
  const all = allThreads().flatMap(({ spans }) => spans.filter((s) => s.category === "resolve"));
  return new RowTable({
    items: all.sort((a, b) => urgency(b) - urgency(a)),
    ranked: true,
    titles: ["Relative import", "Where"],
    columns: [
      {
        key: "level",
        title: "Level",
        help: "The number of leading dots, or -1 where Python 2 tries the package first",
        value: (span) => Number(span.text("level")),
        write: countText,
      },
    ],
    whenEmpty: report.from_log
      ? "An `-X importtime` log does not show relative imports."
      : "No relative import was recorded.",
    name: (span) => `${span.name} ${span.text("result")} ${span.parent?.place()}`,
    isPicked: (span, modules) => modules.has(span.parent?.text("importer") ?? ""),
    leftOut: leftOutWarning(),
    choose: (span) => ({ ...spanChoices(span), view: "table" }),
    describe(span) {
      const reason = span.text("reason");
      return {
        label: [
          statementOf(span.parent ?? span),
          " → ",
          reason ? el("span.bad", reason) : el("b", marked(span.text("result"))),
        ],
        remark: marked((span.parent ?? span).place()),
      };
    },
  });
}

export function tablePanel() {
  const tables = new Map(
    Object.entries({ lines: lineTable, callees: calleeTable, resolutions: resolutionTable }),
  );
  return (tables.get(state.rows)?.() ?? costTable(state.rows === "packages")).panel(
    switcher(
      "rows",
      [
        ["", "Modules", "A row for each module"],
        ["packages", "Packages", "A row for each top-level name"],
        ["lines", "Slow lines", "The statements that modules spent their own time on"],
        ["callees", "Callees", "What modules called while they loaded"],
        ["resolutions", "Level resolutions", "How each relative import became an absolute name"],
      ],
      { sort: "" },
    ),
  );
}
