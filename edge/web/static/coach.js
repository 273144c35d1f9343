// What the page says of a lesson, whoever began it: its progress, its advice and how it ended.

import { api } from "./api.js";
import { Message } from "./messages.js";
import { byId, counted, setLines, setText } from "./shared.js";

const FULL_BAR_FRAMES = 60;

export const note = new Message(byId("note"));
export let running = null; // the lesson that the server was last known to be teaching
let lessonsBefore; // how many its class had without it
let latest; // the id of the latest lesson, undefined until the first state
let prompt; // what was last said of the running one

const lessonsOf = ({ classes }, name) => classes.find((known) => known.name === name)?.lessons ?? 0;

export function showLesson(state) {
  const lesson = state.lesson?.correction ? null : state.lesson;
  const before = running;
  const unseen = latest !== undefined && lesson && lesson.id !== latest;
  latest = state.lesson?.id ?? null;
  running = lesson?.status === "teaching" ? lesson : null;
  showProgress(running);

  if (running) {
    if (running.id !== before?.id) lessonsBefore = lessonsOf(state, running.name);
    const text = running.target ? "Keep it in view." : `Let go when it has seen ${running.zone ? "enough" : "every side"}, or over Cancel to drop it.`;
    if (unseen || text !== prompt) note.say(text, "", () => running);
    prompt = text;
  } else if (lesson && (unseen || before)) {
    showEnd(lesson, state);
  } else if (before) {
    showVanished(before, state);
  }
}

export function showProgress(lesson) {
  const done = lesson ? lesson.frames / (lesson.target ?? FULL_BAR_FRAMES) : 0;
  const count = lesson?.target ? `${lesson.frames} of ${lesson.target}` : counted(lesson?.frames, "frame");
  byId("progress").style.width = `${100 * Math.min(done, 1)}%`;
  setText(byId("teach-text"), lesson ? `Learning: ${count}` : "Hold to teach");
  setLines(byId("advice"), lesson?.advice ?? []);
}

function showEnd({ id, name, status, frames, left_out: leftOut, advice, reason }, state) {
  if (status !== "finished") {
    note.say(reason ?? "Cancelled. Nothing was stored.", reason ? "bad" : "", (now) => (now.lesson?.id ?? id) === id);
    return;
  }
  const stillKnown = (now) => lessonsOf(now, name) >= Math.max(1, lessonsOf(state, name));
  const from = frames ? ` from ${counted(frames, "frame")}` : "";
  const without = leftOut ? ` Left out ${counted(leftOut, "frame")} that did not show it.` : "";
  note.say(`Learned “${name}”${from}.${without}`, "good", stillKnown, () => setLines(byId("review"), []));
  setLines(byId("review"), advice);
}

/** A correction has followed the lesson, or the program has restarted and knows nothing of it. */
async function showVanished({ id, name }, state) {
  const stored = lessonsOf(state, name) > lessonsBefore;
  const guess = {
    name,
    status: stored ? "finished" : "failed",
    advice: [],
    reason: `edge-learn restarted during the lesson for “${name}”, so nothing was stored.`,
  };
  const lesson = await api("GET", `lessons/${id}`).catch(() => guess);
  if (!running) showEnd({ ...lesson, id: state.lesson?.id }, state);
}
