// The open study, kept up to date.
import { call, pause, write } from "./api.js";
import { answer, hurry } from "./data.js";
import { redraw } from "./view.js";

const WAIT_SECONDS = 8; // for an event; reports make none, so curves are renewed at this pace
const REST_MS = 1_000;

export class LiveStudy {
  /** @type {Refusal | undefined} Why it is not up to date. */
  trouble;
  polls = 0;
  /** @type {Map<string, any>} */
  #states = new Map();

  /** @param {Study} study @param {AbortSignal} leaving */
  constructor(study, leaving) {
    this.study = study;
    this.#follow(leaving);
  }

  get definition() {
    return this.study.definition;
  }

  get canEdit() {
    return this.study.role !== "ROLE_VIEWER";
  }

  /**
   * What a part of the page remembers while the study is open.
   * @template T
   * @param {string} name
   * @param {() => T} first
   * @returns {T}
   */
  state(name, first) {
    if (!this.#states.has(name)) this.#states.set(name, first());
    return this.#states.get(name);
  }

  /** @param {string} name */
  forget(name) {
    this.#states.delete(name);
  }

  /**
   * @template {string} Name
   * @param {Name} name
   * @param {object} [request]
   * @param {unknown} [version]
   */
  answer(name, request, version = this.study.revision) {
    return answer(name, { study: this.study.id, ...request }, version);
  }

  /** @template {string} Name @param {Name} name @param {object} [request] */
  call(name, request) {
    return call(name, { study: this.study.id, ...request });
  }

  /** @template {string} Name @param {Name} name @param {object} request */
  async change(name, request) {
    const reply = await write(name, { study: this.study.id, ...request });
    await this.catchUp();
    return reply;
  }

  /** It never fails, since after a stored change that would look like a refusal, and invite a second try. */
  async catchUp() {
    await this.#load().catch((error) => (this.trouble = error));
    hurry();
    redraw();
  }

  async #load() {
    const { study } = await this.call("GetStudy");
    if (Number(study.revision) >= Number(this.study.revision)) this.study = study;
    this.trouble = undefined;
  }

  /** @param {AbortSignal} leaving */
  async #follow(leaving) {
    while (!leaving.aborted) {
      if (!document.hidden) await this.#poll(leaving).catch((error) => (this.trouble = error));
      redraw();
      await pause(REST_MS);
    }
  }

  /** @param {AbortSignal} leaving */
  async #poll(leaving) {
    const wait = this.trouble ? 0 : WAIT_SECONDS;
    const request = { study: this.study.id, after: this.study.revision, wait, page_size: 1 };
    const { events } = await call("ListEvents", request, leaving);
    if (events.length || this.trouble) await this.#load();
    this.polls++;
  }
}
