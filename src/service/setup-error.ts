/** A fault in how Sluice is set up. Its message names the remedy, so it is shown with no stack trace. */
export class SetupError extends Error {}
