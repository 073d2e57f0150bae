// Calibrating a probe. The page's own values are already corrected, so this shows the raw one to calibrate from.

import { FieldError, get, pondPath } from "./api.js";
import { button, h, patch } from "./dom.js";
import { ask, choiceField, form, hint, numberField, openSheet } from "./form.js";
import { recordSender } from "./sending.js";
import { exact, label, quantities, t } from "./text.js";
import { ago } from "./time.js";

const POINTS = [1, 2];
/** People watch the raw value settle while the probe stands in the reference. */
const REFRESH_MS = 2000;

/** @typedef {{sensor: string, quantity: string}} Channel */

/**
 * @param {string} quantity
 * @param {CalibrationPoint[]} points
 */
export const describePoints = (quantity, points) =>
  points.map((p) => `${exact(p.measured)} → ${exact(p.actual)} ${quantities[quantity].unit}`.trim()).join(", ");

/**
 * @param {PondDetail} pond
 * @returns {Channel[]}
 */
const channelsOf = (pond) =>
  pond.probes.flatMap((probe) =>
    Object.keys(quantities)
      .filter((quantity) => quantity in probe.quantities)
      .map((quantity) => ({ sensor: probe.sensor, quantity })),
  );

/** @param {Channel} channel */
const channelName = ({ sensor, quantity }) => `${sensor} · ${label(quantity)}`;

/** @param {string} quantity */
function pointFields(quantity) {
  const { unit } = quantities[quantity];
  /** @type {(name: string, n: number) => HTMLElement} */
  const field = (name, n) =>
    numberField(`${name}${n}`, [t(`field.${name}`, { n }), unit].filter(Boolean).join(", "), { optional: n > 1 });
  return POINTS.map((n) => h("div", { class: "pairs" }, field("measured", n), field("actual", n)));
}

/** @param {import("./form.js").Answers} answers */
function readPoints(answers) {
  const points = POINTS.map((n) => ({
    measured: answers.number(`measured${n}`),
    actual: answers.number(`actual${n}`),
  }));
  const given = points.filter(({ measured, actual }) => measured !== undefined || actual !== undefined);
  if (given.length === 0 || given.some(({ measured, actual }) => measured === undefined || actual === undefined)) {
    throw new Error(t("form.whole_points"));
  }
  if (given[0].measured === given[1]?.measured) throw new FieldError(t("form.same_points"), "measured2");
  return given;
}

/**
 * @param {PondDetail} pond
 * @param {Channel} channel
 * @param {CalibrationPoint[]} correction
 */
function removeCorrection(pond, channel, correction) {
  const send = recordSender(pond.id);
  const record = { type: "calibration", ...channel, points: [] };
  const text = [
    h("p", {}, `${channelName(channel)}: ${describePoints(channel.quantity, correction)}`),
    hint(t("hint.remove_correction")),
  ];
  ask(t("action.remove_correction"), text, t("action.remove_correction"), () => send(record));
}

/**
 * @param {PondDetail} pond
 * @param {Channel} channel
 * @param {() => void} close Closes the dialog that shows this.
 */
function standing(pond, channel, close) {
  const { sensor, quantity } = channel;
  const { raw, raw_at, correction } = pond.probes.find((probe) => probe.sensor === sensor)?.quantities[quantity] ?? {};
  const rawText = raw != null && raw_at && `${exact(raw)} ${quantities[quantity].unit}`.trim() + ` · ${ago(raw_at)}`;
  const rows = {
    raw: rawText || t("probe.no_raw"),
    correction: correction ? describePoints(quantity, correction) : t("probe.no_correction"),
  };
  const cells = Object.entries(rows).map(([key, text]) =>
    h("div", {}, h("dt", {}, t(`probe.${key}`)), h("dd", {}, text)),
  );
  return [
    h("dl", { class: "sums" }, cells),
    correction &&
      button(t("action.remove_correction"), () => {
        close();
        removeCorrection(pond, channel, correction);
      }),
  ];
}

/** @param {PondDetail} pond */
export function calibrate(pond) {
  const send = recordSender(pond.id);
  const channels = channelsOf(pond);
  let channel = channels[0];
  openSheet(`${t("action.calibration")} · ${pond.name}`, (close) => {
    const status = h("div", { class: "standing" }, standing(pond, channel, close));
    const points = h("div", {}, pointFields(channel.quantity));
    const choice = choiceField(
      "channel",
      t("field.sensor"),
      channels.map((each, index) => [String(index), channelName(each)]),
    );
    choice.onchange = (event) => {
      channel = channels[Number(/** @type {HTMLSelectElement} */ (event.target).value)];
      patch(status, standing(pond, channel, close));
      points.replaceChildren(...pointFields(channel.quantity));
    };
    const timer = window.setInterval(async () => {
      if (!status.isConnected) return window.clearInterval(timer);
      pond = await get(pondPath(pond.id)).catch(() => pond); // The value's age shows that it is not new.
      patch(status, standing(pond, channel, close));
    }, REFRESH_MS);

    const save = async (/** @type {import("./form.js").Answers} */ answers) => {
      await send({ type: "calibration", ...channel, points: readPoints(answers) });
      close();
    };
    const fields = [choice, status, hint(t("hint.calibration")), points];
    const element = form(fields, t("form.save"), save, button(t("form.cancel"), close));
    element.noValidate = true; // readPoints says what is missing, in the reader's language.
    return element;
  });
}
