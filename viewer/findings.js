// What `importtrace doctor` found. Picking a finding shows its place in the timeline below.
/** @import {Finding, Remark} from "./data.js" */
import { data } from "./data.js";
import { el, link, shortList, titled } from "./dom.js";
import { marked, matchesSearch } from "./highlight.js";
import { noteAlert } from "./links.js";
import { spanById } from "./spans.js";
import { state } from "./state.js";
import { countText } from "./words.js";

const MOST_ERRORS = 3;
const SEVERITY_TONES = { error: ".bad", warning: ".warn", note: "", benign: "" };

/** @param {Finding["severity"][]} severities */
export function findingsOf(...severities) {
  return data.findings.filter(({ severity }) => severities.includes(severity));
}

/** @param {Finding} finding */
function findingChoices({ span }) {
  const zoom = state.view === "findings" ? state.zoom : "";
  return { view: "findings", span: String(span), module: spanById(span).moduleName(), zoom };
}

/**
 * @param {string} selector
 * @param {Remark[]} remarks
 */
function remarkList(selector, remarks) {
  const cells = remarks.flatMap(([place, text]) =>
    place ? [el("dt", marked(place)), el("dd", marked(text))] : [el("dd.whole", marked(text))],
  );
  return remarks.length > 0 && el(selector, cells);
}

/** @param {Finding} finding */
function findingCard(finding) {
  const { severity, kind, module, fix, command } = finding;
  const evidence = el(
    "details",
    el("summary.faint", "Evidence"),
    remarkList("dl.remarks", finding.evidence),
  );
  evidence.toggleAttribute("open", severity === "error");
  const card = el(
    "article.finding",
    el(
      "h2",
      el(`span.badge${SEVERITY_TONES[severity]}`, severity),
      titled(
        link("a.clip", () => findingChoices(finding), `${kind} `, el("code", marked(module))),
        "Show in the timeline",
      ),
      finding.fatal && el("span.faint", "ended the program"),
    ),
    el("div", el("p", marked(finding.message)), finding.evidence.length && evidence),
    (fix || command) &&
      el(
        "div.fix",
        fix && el("p", el("b.good", "Fix "), fix),
        remarkList("dl.remarks", finding.edits),
        command && el("p", el("code", `$ ${command}`)),
      ),
  );
  card.dataset.span = String(finding.span);
  return card;
}

export function findingsPanel() {
  const isFound = (/** @type {Finding} */ { kind, module, message }) =>
    matchesSearch(`${kind} ${module} ${message}`);
  const serious = findingsOf("error", "warning", "note");
  const benign = findingsOf("benign").filter(isFound);
  const shown = serious.filter(isFound);
  const harmless = el(
    "details",
    el("summary.preface", countText(benign.length, "benign finding")),
    shortList("div", benign, 50, findingCard),
  );
  harmless.toggleAttribute(
    "open",
    benign.some(({ span }) => String(span) === state.span),
  );
  return [
    shown.length
      ? shortList("div", shown, 50, findingCard)
      : el("p.empty", serious.length ? "No finding matches the search." : noFindingsText()),
    benign.length > 0 && harmless,
    data.findingNotes.map(noteAlert),
  ];
}

function noFindingsText() {
  return data.evidence.troubled
    ? "The run did not go cleanly, and no diagnosis explains why."
    : "No problems found.";
}

/** The first errors, and a count of the rest. */
export function findingAlerts() {
  const errors = findingsOf("error");
  const warnings = findingsOf("warning");
  const counts = [
    errors.length > MOST_ERRORS && countText(errors.length - MOST_ERRORS, "more error"),
    warnings.length && countText(warnings.length, "warning"),
  ].filter(Boolean);
  const alerts = errors.slice(0, MOST_ERRORS).map((finding) =>
    el(
      "p.alert.error",
      el("b", "Error"),
      el(
        "span",
        marked(finding.message),
        " ",
        link("a", () => findingChoices(finding), finding.fix ? "See the fix" : "See where"),
      ),
    ),
  );
  const names = [...errors.slice(MOST_ERRORS), ...warnings].map(
    ({ kind, module }) => `${kind} ${module}`,
  );
  const rest = el(
    "p.alert",
    el("b", link("a", { view: "findings", zoom: "" }, counts.join(" and "))),
    el("span.clip", names.slice(0, 20).join(", ")),
  );
  return counts.length ? [...alerts, rest] : alerts;
}

/** @param {string} name of a module */
export function findingsAbout(name) {
  return findingsOf("error", "warning", "note")
    .filter(({ module }) => module === name)
    .map((finding) =>
      el(
        "p",
        link("a", () => findingChoices(finding), finding.kind),
        ` ${finding.message}`,
      ),
    );
}
