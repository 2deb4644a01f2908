// Talks to the arena.
//
// Answers are gathered for a moment, since a message costs far more than an answer does. The clock runs on the
// oldest unanswered turn, so they must go out even while `choose` thinks, and that blocks its thread's event
// loop. So `play` chooses on the main thread, and `carry` holds the stream on another.

import { parentPort, Worker } from "node:worker_threads";
import { credentials, Metadata, type ServiceError, status } from "@grpc/grpc-js";
import * as pb from "./generated/delve_arena/v1/arena";

/** The longest that an answer waits for others to share its message. */
const HOLD_MILLISECONDS = 5;

const server = process.env.DELVE_SERVER ?? "";
const metadata = new Metadata();
metadata.set("authorization", `Bearer ${process.env.DELVE_TOKEN ?? ""}`);

interface Decoder<T> {
  decode(bytes: Uint8Array): T;
}

/** One decision, with all that is needed to make it. */
export interface Turn extends Omit<pb.Turn, "view" | "details" | "prompt"> {
  /** Returns all that the seat knows, given the game's view, such as `FortuneView`. */
  view<T>(type: Decoder<T>): T;
  /** Returns what each legal action does, given the game's action, such as `FortuneAction`. */
  details<T>(type: Decoder<T>): T[];
  /** Has the server try lines of actions, on this turn's clock. The seed is the turn's, unless one is given. */
  simulate(request: Partial<pb.SimulateRequest>): Promise<pb.LineResult[]>;
  /** Has the server's other calls, such as `getConfiguration`. */
  arena: pb.ArenaClient;
}

/** The answers to a batch of turns. Both threads see the same `actions`, and the same `count` of them so far. */
interface Sheet {
  turnIds: BigUint64Array;
  actions: Uint32Array;
  count: Uint32Array;
}

/** Answers every turn with `choose`, until the server is done with the bot. */
export function play(choose: (turn: Turn) => number | Promise<number>): void {
  if (!server) fail("DELVE_SERVER is not set. Let the arena start this bot: delve match --bot FOLDER --bot greedy");
  const arena = connect();
  let isFirst = true;

  async function answer(turns: pb.Turn[], carrier: Worker) {
    const turnIds = BigUint64Array.from(turns, (turn) => turn.id);
    const sheet: Sheet = { turnIds, actions: shared(turns.length), count: shared(1) };
    carrier.postMessage(sheet);
    for (const [place, message] of turns.entries()) {
      try {
        const action = await choose(toTurn(message, arena));
        // The array would turn a slip such as undefined into 0, which may be legal. 2^32 - 1 never is.
        sheet.actions[place] = action === action >>> 0 ? action : 2 ** 32 - 1;
      } catch (error) {
        if ((error as ServiceError).code !== status.FAILED_PRECONDITION) throw error;
        sheet.actions[place] = message.legalActions[0]; // The turn ended during Simulate, so any answer will do.
      }
      Atomics.store(sheet.count, 0, place + 1);
      // The server takes it that a silent stream holds no answer, so the first goes at once.
      if (isFirst || place === turns.length - 1) carrier.postMessage("flush");
      isFirst = false;
    }
  }

  // This call gets the connection ready for Simulate. No clock runs before the bot joins.
  arena.listGames({}, (error) => {
    if (error) fail(`Cannot play at ${server}: ${error.message}`);
    const carrier = new Worker(process.argv[1]);
    let answering = Promise.resolve();
    carrier.on("message", (bytes: Uint8Array) => {
      const turns = pb.PlayResponse.decode(bytes).turns?.turns;
      if (turns?.length) answering = answering.then(() => answer(turns, carrier));
    });
    carrier.on("error", (error: Error) => fail(`Cannot play at ${server}: ${error.message}`));
    carrier.on("exit", (code) => process.exit(code));
  });
}

/** Holds the Play stream: hands each response to the main thread, and sends the answers as they appear. */
export function carry(): void {
  const { path, requestSerialize } = pb.ArenaService.play;
  const stream = connect().makeBidiStreamRequest(path, requestSerialize, (bytes) => bytes, metadata);
  let sheet: Sheet;
  let sent = 0;
  let timer: NodeJS.Timeout | undefined;

  function flush() {
    const count = Atomics.load(sheet.count, 0);
    if (count > sent) {
      const [turnIds, actions] = [sheet.turnIds.subarray(sent, count), sheet.actions.subarray(sent, count)];
      stream.write({ answers: { turnIds: [...turnIds], actions: [...actions], notes: new Map() } });
      sent = count;
    }
    if (sent === sheet.actions.length) clearInterval(timer);
  }

  parentPort?.on("message", (note: Sheet | "flush") => {
    if (note === "flush") return flush();
    [sheet, sent] = [note, 0];
    timer = setInterval(flush, HOLD_MILLISECONDS);
  });
  stream.on("data", (bytes: Buffer) => parentPort?.postMessage(bytes));
  // An error on the stream has no listener, so it ends this thread, and `play` reports it.
  stream.on("status", ({ code }) => code === status.OK && process.exit(0));
  stream.write({ join: { view: pb.View.VIEW_TYPED, hearEndings: false, withPacked: false } });
}

function toTurn(message: pb.Turn, arena: pb.ArenaClient): Turn {
  // Spreading the message, rather than naming its fields, would nearly double the time that a turn takes.
  const { id, matchId, game, configurationId, seat, decision, seed, legalActions, labels, timeLeft } = message;
  const { view, details, packedObservation } = message;
  return {
    id,
    matchId,
    game,
    configurationId,
    seat,
    decision,
    seed,
    legalActions,
    labels,
    timeLeft,
    packedObservation,
    view: (type) => type.decode(view?.value ?? new Uint8Array()),
    details: (type) => details.map((detail) => type.decode(detail.value)),
    simulate: (request) =>
      new Promise((resolve, reject) => {
        const whole = pb.SimulateRequest.create({ matchId, seed, ...request });
        arena.simulate(whole, metadata, (error, response) => (error ? reject(error) : resolve(response.results)));
      }),
    arena,
  };
}

function connect(): pb.ArenaClient {
  return new pb.ArenaClient(server, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
}

function shared(length: number): Uint32Array {
  return new Uint32Array(new SharedArrayBuffer(length * Uint32Array.BYTES_PER_ELEMENT));
}

function fail(reason: string): never {
  console.error(reason);
  process.exit(1);
}
