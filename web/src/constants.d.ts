// bundle.js fills these in.
declare const VERSION: string;
/** The JSON of what `compare` gave for the first example, when the page was built. */
declare const FIRST_ANSWER: string;
declare const WORKER_SCRIPT: string;
declare const FRAME_SCRIPT: string;
declare const FRAME_STYLE: string;
