import { isMainThread } from "node:worker_threads";
import { choose } from "./bot";
import { carry, play } from "./connection";

if (isMainThread) play(choose);
else carry();
