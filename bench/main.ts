// `npm run bench -- <suite>`. Each file of `suites/` is an entry, and what they are made of is in `helpers/`.

import { Command } from 'commander';

interface Suite {
  /** Holds the suite's description and flags. */
  readonly command: Command;
  run(flags: object): Promise<void>;
}

const SUMMARIES = {
  basic: 'treefit alone, on a generated set or a CSV file',
  peers: 'forests beside oneDAL and scikit-learn',
  boosting: 'boosting beside LightGBM and XGBoost',
  real: 'forests and boosting on real tables, each side at its default settings',
  accuracy: 'loss and time on real tables, beside CatBoost and LightGBM',
  losses: 'claims, ranking and survival beside LightGBM, XGBoost and ranger',
  sparse: 'CSR matrices beside LightGBM, XGBoost and scikit-learn',
  targets: 'several targets beside scikit-learn, LightGBM and XGBoost',
  shapes: 'both, on generated data that varies one thing at a time',
  'one-record': 'predictOne beside onnxruntime and ydf-inference',
  'explain-one': "explainOne beside LightGBM's SHAP values",
  import: 'imported models beside onnxruntime and their own libraries',
  tasks: 'single trees, searches, importances, explanations and metrics',
  handling: 'load, importances and simple metrics beside scikit-learn, LightGBM and XGBoost',
  interfaces: 'the forms of input, threads and a new process',
  read: 'readTable beside pandas',
  browser: 'training in Chromium',
  queue: 'training through Redis',
  scale: 'time and memory as the data grows',
  stress: 'what a long-running service needs',
};

const program = new Command('npm run bench --').usage('<suite> [options]').helpCommand(false);

for (const [name, summary] of Object.entries(SUMMARIES)) {
  // Only the suite that is named is loaded, so that no other's packages count in its time or memory.
  if (name === process.argv[2]) {
    const { command, run }: Suite = await import(`./suites/${name}.js`);
    program.addCommand(command.name(name).action(run));
  } else program.command(name).summary(summary);
}

await program.parseAsync().catch((error) => program.error(`error: ${error instanceof Error ? error.message : error}`));
