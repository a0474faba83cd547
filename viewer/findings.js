// What `importtrace doctor` found. Picking a finding shows its place in the timeline below.
/** @import {Finding, Remark} from "./data.js" */
import { doctor, report } from "./data.js";
import { copyable, el, link, selecting, shortList, titled } from "./dom.js";
import {
  isSearching,
  marked,
  markedPieces,
  matchesSearch,
  prose,
  withoutBackticks,
} from "./highlight.js";
import { emptyNote, noteAlert } from "./links.js";
import { spanById } from "./spans.js";
import { state } from "./state.js";
import { countText } from "./words.js";

const MOST_ERRORS = 3;
const FIRST_CARDS = 50;
const SEVERITY_TONES = { error: ".bad", warning: ".warn", note: "", benign: "" };

/** @param {Finding["severity"][]} severities */
export function findingsOf(...severities) {
  return doctor.findings.filter(({ severity }) => severities.includes(severity));
}

/** @param {Finding} finding */
export function findingChoices({ span }) {
  return { view: "findings", span: String(span), module: spanById(span).moduleName() };
}

/**
 * @param {string} selector
 * @param {Remark[]} remarks
 */
function remarkList(selector, remarks) {
  const cells = remarks.flatMap(({ place, text }) =>
    place ? [el("dt", marked(place)), el("dd", prose(text))] : [el("dd.whole", prose(text))],
  );
  return remarks.length > 0 && el(selector, cells);
}

/** @param {Remark[]} remarks */
function remarkTexts(remarks) {
  return remarks.flatMap(({ place, text }) => [place ?? "", withoutBackticks(text)]);
}

/** @param {Finding} finding */
function showsPatch({ patch, edits, prefer_patch: prefersPatch }) {
  return !!patch && (prefersPatch || !edits.length);
}

/**
 * The first text on a finding's card that matches the search, and the part of the card that has it.
 * @param {Finding} finding
 */
export function matchIn(finding) {
  const { kind, module, message, evidence, facts, fix, edits, command, patch } = finding;
  const changes = showsPatch(finding) ? (patch ?? "").split("\n") : remarkTexts(edits);
  const parts = {
    title: [`${kind} ${module}`],
    message: [withoutBackticks(message)],
    evidence: remarkTexts(evidence),
    facts: remarkTexts(facts),
    fix: fix || command ? [withoutBackticks(fix ?? ""), ...changes, command ?? ""] : [],
  };
  return Object.entries(parts)
    .map(([part, texts]) => ({ part, text: texts.find(matchesSearch) ?? "" }))
    .find(({ text }) => text);
}

export function matchingFindings() {
  return doctor.findings.filter(matchIn);
}

/** @param {string} patch */
function patchBlock(patch) {
  const lines = patch.trimEnd().split(/\r?\n/);
  const tone = (/** @type {string} */ line) => ({ "+": "good", "-": "bad" })[line[0]] ?? "faint";
  return el(
    "div.patch",
    lines.map((line) => el(`div.${tone(line)}`, marked(line.replaceAll("\t", "    ")))),
  );
}

/** @param {Finding} finding */
function findingCard(finding) {
  const { severity, kind, module, fix, command, patch } = finding;
  const section = (/** @type {string} */ title, /** @type {Remark[]} */ remarks) => {
    const details = el("details", el("summary.faint", title), remarkList("dl.remarks", remarks));
    const hasMatch = isSearching() && remarkTexts(remarks).some(matchesSearch);
    details.toggleAttribute("open", severity === "error" || hasMatch);
    return remarks.length > 0 && details;
  };
  const title = markedPieces([`${kind} `, module]);
  const card = el(
    "article.finding",
    el(
      "h2",
      el(`span.badge${SEVERITY_TONES[severity]}`, severity),
      titled(
        link("a.clip", () => findingChoices(finding), title[0], module && el("code", title[1])),
        "Show in the timeline",
      ),
      finding.fatal && el("span.faint", "ended the program"),
    ),
    el(
      "div",
      el("p", prose(finding.message)),
      section("Evidence", finding.evidence),
      section("Facts", finding.facts),
    ),
    (fix || command) &&
      el(
        "div.fix",
        fix && el("p", el("b.good", "Fix "), prose(fix)),
        patch && showsPatch(finding) ? patchBlock(patch) : remarkList("dl.remarks", finding.edits),
        command && copyable(command, marked(command)),
        command?.includes("…") &&
          el("p.faint", "Put your own value in place of each …: a trace does not keep them."),
      ),
  );
  return selecting(card, { span: String(finding.span) });
}

/** @param {Finding[]} findings */
function cardList(findings) {
  const selected = findings.findIndex(({ span }) => String(span) === state.span);
  const first = isSearching() ? findings.length : Math.max(FIRST_CARDS, selected + 1);
  return shortList("div", findings, first, findingCard);
}

export function findingsPanel() {
  const found = matchingFindings();
  const serious = findingsOf("error", "warning", "note");
  const benign = found.filter(({ severity }) => severity === "benign");
  const shown = found.filter(({ severity }) => severity !== "benign");
  const harmless = el(
    "details",
    el("summary.preface", countText(benign.length, "benign finding")),
    cardList(benign),
  );
  harmless.toggleAttribute(
    "open",
    isSearching() || benign.some(({ span }) => String(span) === state.span),
  );
  return [
    doctor.notes.filter((note) => !report.notes.includes(note)).map(noteAlert),
    shown.length
      ? cardList(shown)
      : !(isSearching() && benign.length) &&
        emptyNote(serious.length ? "No finding matches the search." : noFindingsText()),
    benign.length > 0 && harmless,
  ];
}

function noFindingsText() {
  if (report.from_log) return "Nothing could be examined.";
  return report.evidence.troubled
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
        prose(finding.message),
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
    el("b", link("a", { view: "findings" }, counts.join(" and "))),
    el("span.clip", names.join(", ")),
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
        " ",
        prose(finding.message),
      ),
    );
}
