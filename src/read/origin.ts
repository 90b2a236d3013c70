import { type ErrorCode, TreefitError } from '../core/errors.js';

/** Where rows come from, for messages. A text file has lines, and a sheet has rows. */
export class Origin {
  constructor(
    readonly name: string,
    private readonly unit: 'line' | 'row',
  ) {}

  place(line: number): string {
    return `${this.unit} ${line} of ${this.name}`;
  }

  error(line: number, problem: string, code: ErrorCode = 'INVALID_FILE'): TreefitError {
    return new TreefitError(code, `In ${this.name}, ${this.unit} ${line} ${problem}`);
  }
}
