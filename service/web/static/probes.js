// A pond's probes, and their maintenance.

import { calibrate } from "./calibration.js";
import { button, h } from "./dom.js";
import { choiceField, hint, minuteChoices } from "./form.js";
import { askForRecord } from "./record_form.js";
import { recordAtOnce } from "./sending.js";
import { t } from "./text.js";
import { ago, when } from "./time.js";
import { mayOperate } from "./visitor.js";

/** @param {PondDetail} pond */
function startMaintenance(pond) {
  /** @type {[string, string][]} */
  const probes = pond.probes.map(({ sensor }) => [sensor, sensor]);
  const fields = [
    hint(t("hint.maintenance")),
    choiceField("sensor", t("field.sensor"), [["", t("probe.all")], ...probes]),
    choiceField("minutes", t("field.duration"), minuteChoices([15, 30, 60, 120]), "30"),
  ];
  askForRecord(pond, t("action.maintenance"), fields, (answers) => ({
    type: "maintenance",
    sensor: answers.text("sensor"),
    minutes: answers.number("minutes"),
  }));
}

/**
 * @param {Pond} pond
 * @param {string} [sensor] Without it, every probe's.
 */
const endMaintenance = (pond, sensor) => recordAtOnce(pond.id, { type: "maintenance", sensor, minutes: 0 });

/** @param {PondDetail} pond */
export function probePanel(pond) {
  /** @param {Probe} probe */
  const row = ({ sensor, heard_at, maintenance_until }) =>
    h(
      "li",
      { "data-key": sensor },
      h(
        "div",
        {},
        h("p", {}, h("strong", {}, sensor), " ", heard_at && h("span", { class: "muted" }, ago(heard_at))),
        maintenance_until && h("p", { class: "tag" }, t("probe.maintenance_until", { time: when(maintenance_until) })),
      ),
      maintenance_until &&
        mayOperate() &&
        button(t("action.end_maintenance"), () => endMaintenance(pond, sensor), "primary"),
    );
  const resting = pond.probes.filter((probe) => probe.maintenance_until);
  return [
    h("h2", {}, t("probe.title")),
    pond.probes.length === 0 ? hint(t("probe.none")) : h("ul", { class: "rows" }, pond.probes.map(row)),
    pond.probes.length > 0 &&
      mayOperate() &&
      h(
        "div",
        { class: "buttons" },
        resting.length > 1 && button(t("action.end_all_maintenance"), () => endMaintenance(pond)),
        button(t("action.maintenance"), () => startMaintenance(pond)),
        button(t("action.calibration"), () => calibrate(pond)),
      ),
  ];
}
