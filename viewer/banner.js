// The crashes and gaps that come before any figure, whichever view is open.
import { data } from "./data.js";
import { el, fill, part, shortList } from "./dom.js";

const FIRST_ALERTS = 3;

export function showBanner() {
  const alerts = data.diff?.alerts ?? data.evidence.alerts;
  const rows = shortList("div", alerts, FIRST_ALERTS, ({ incomplete, headline, detail }) =>
    el(incomplete ? "p.alert.error" : "p.alert", el("b", headline), el("span", detail)),
  );
  fill(part("banner"), rows).hidden = !alerts.length;
}
