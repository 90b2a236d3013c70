import { Command, type ParseOptionsResult } from 'commander';
import { FOREIGN_NAMES, suggestOption } from '../core/suggest-option.js';
import { hidePasswords, printableLines } from './printable.js';

/** Commander, as every command needs it. */
export class Program extends Command {
  constructor(name?: string) {
    super(name);
    this.exitOverride();
    this.configureOutput({ outputError: (message, write) => write(printableLines(hidePasswords(message))) });
  }

  override createCommand(name?: string): Program {
    return new Program(name);
  }

  /** In `--time-ordered data.csv`, a flag whose value is optional has taken an argument, and must give it back. */
  override parseOptions(words: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(words);
    // Arguments before the first flag are not among the words: the parent has them, after the command's name.
    const earlier = this.parent ? this.parent.args.length - 1 - words.length : 0;
    const lacksOne = this.registeredArguments[earlier + parsed.operands.length]?.required;
    const taker = this.options.find((flag) => flag.optional && typeof this.opts()[flag.attributeName()] === 'string');
    if (lacksOne && taker) {
      parsed.operands.push(this.getOptionValue(taker.attributeName()));
      this.setOptionValue(taker.attributeName(), true);
    }
    if (this.parent) this.#refuseUnknown(parsed.unknown);
    return parsed;
  }

  /** Commander's own suggestions go by spelling alone, and answer `--sep` with `--seed`. */
  #refuseUnknown(words: readonly string[]): void {
    if (!words[0]?.startsWith('--') || words.includes('--help') || words.includes('-h')) return;
    const [flag] = words[0].split('=');
    const flags = new Map(
      this.options.filter(({ negate }) => !negate).map((each) => [each.attributeName(), each.long]),
    );
    const nearest = suggestOption(flag, [...flags.keys()], FOREIGN_NAMES);
    // A switch with a value, or a near miss of its negation, is left to commander.
    if (nearest && flags.get(nearest) !== flag && !flag.startsWith('--no-'))
      this.error(`error: unknown option '${words[0]}'\n(Did you mean ${flags.get(nearest)}?)`);
  }
}

/** Each example is what follows `treefit`. */
export function addExamples(command: Command, examples: readonly string[], remarks?: string): void {
  const lines = examples.map((example) => `  treefit ${example}`);
  command.addHelpText('after', `${remarks ? `\n${remarks}\n` : ''}\nExamples:\n${lines.join('\n')}`);
}
