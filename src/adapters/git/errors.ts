/** The commit itself is at fault, so another try would not help. */
export class CannotCheckOut extends Error {}

/** The issue is blocked with this message, at no round's cost. */
export class MissingLfs extends Error {
  constructor() {
    super(
      "The repository keeps files in Git LFS, and the worker has no git-lfs. Install git-lfs on the worker's PATH, and resume.",
    );
  }
}
