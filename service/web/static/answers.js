// Acknowledging and shelving. An answer names what the person saw, and the daemon refuses it if things are worse now.

import { minuteChoices, reportFailure, send, sendAtOnce, submit } from "./actions.js";
import { h } from "./dom.js";
import { ask, choiceField, hint } from "./form.js";
import { ended, serious } from "./incidents.js";
import { t } from "./text.js";

/** @param {Alert} alert */
const asSeen = ({ id, level, value }) => ({ id, level, value });

/**
 * The daemon measures an answer against the incident's lead, and ranks a warning below an alarm of the same level.
 * This is the level at which an answer for `alert` just covers `lead`.
 * @param {Alert} alert
 * @param {Alert} lead
 */
function levelToCover(alert, lead) {
  if (ended(lead) || alert.kind === lead.kind) return lead.level;
  if (alert.kind === "forecast" && lead.level === "severe") return undefined; // Nothing is more urgent.
  return "severe";
}

/**
 * The lead's answer covers all that is open. What has ended unseen needs one of its own.
 * @param {Incident} incident
 */
async function acknowledgeOne({ lead, alerts }) {
  await send(lead.pond, "acks", asSeen(lead));
  const rest = alerts.filter((alert) => alert !== lead && ended(alert) && serious(alert.unseen));
  for (const alert of rest) {
    await submit(lead.pond, "acks", { id: alert.id, level: levelToCover(alert, lead), value: lead.value });
  }
}

/** @param {Incident[]} incidents As they were drawn. */
export async function acknowledge(...incidents) {
  try {
    for (const incident of incidents) await acknowledgeOne(incident);
  } catch (error) {
    reportFailure(error);
  }
}

/** @param {Incident} incident As it is when the dialog opens, however long that stays open. */
export function shelve({ lead }) {
  const fields = [
    h("p", {}, lead.message),
    hint(t("hint.shelve")),
    choiceField("minutes", t("field.duration"), minuteChoices([15, 30, 60, 120, 240, 480]), "60"),
  ];
  ask(t("action.shelve"), fields, t("action.shelve"), async (answers) =>
    send(lead.pond, "acks", { ...asSeen(lead), shelve_min: answers.number("minutes") }),
  );
}

/** @param {Incident} incident */
export const endShelving = ({ lead }) => sendAtOnce(lead.pond, "acks", { id: lead.id, shelve_min: 0 });
