// bundle.js fills these in.
declare const VERSION: string;
declare const WORKER_SCRIPT: string;
declare const FRAME_SCRIPT: string;
declare const FRAME_STYLE: string;
