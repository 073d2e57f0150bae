// Records that look wrong, and the answers to them.

import { button, h } from "./dom.js";
import { hint } from "./form.js";
import { badge } from "./levels.js";
import { amendButtons, byline, summary } from "./records.js";
import { oncePerTap, recordSender } from "./sending.js";
import { t } from "./text.js";
import { mayOperate } from "./visitor.js";

/**
 * One for each question, whose card can outlast its answer on a slow connection.
 * @type {Map<string, ReturnType<typeof recordSender>>}
 */
const senders = new Map();

/**
 * @param {Pond} pond
 * @param {StoredRecord["record"]} record
 * @param {object} changes
 */
function answer(pond, record, changes) {
  const key = JSON.stringify([pond.id, record.id]);
  const send = senders.get(key) ?? recordSender(pond.id);
  senders.set(key, send);
  return oncePerTap(key, () => send({ ...record, ...changes, corrects: record.id }));
}

/**
 * @param {PondDetail} pond
 * @param {StoredRecord} stored
 */
function answerButtons(pond, { record, asks_if_final }) {
  const confirm = () => answer(pond, record, { confirmed: true });
  const amend = amendButtons(pond, record, false);
  if (!asks_if_final) return [amend, button(t("action.confirm"), confirm)];
  // A yes does not vouch for the amount, which is judged again as that of a final harvest.
  const yes = () => answer(pond, record, { final: true });
  return [button(t("action.was_final"), yes), button(t("action.not_final"), confirm), amend];
}

/** @param {string} text What follows its question tells how to answer without these buttons. */
const upToQuestionMark = (text) => text.replace(/([?？]).*$/, "$1");

/**
 * @param {PondDetail} pond
 * @param {StoredRecord} stored
 */
export const questionCard = (pond, stored) =>
  h(
    "article",
    { class: "notice question level-medium", "data-key": stored.record.id },
    h(
      "div",
      {},
      h("p", { class: "heading" }, badge("unknown", t("record.questioned")), h("strong", {}, summary(stored.record))),
      h("p", {}, stored.asks_if_final ? upToQuestionMark(stored.question) : stored.question),
      stored.asks_if_final && hint(t("hint.final")),
      hint(byline(stored.record)),
    ),
    mayOperate() && h("div", { class: stored.asks_if_final ? "pairs" : "buttons" }, answerButtons(pond, stored)),
  );
