import { serve } from '../drivers/serve.js';
import { fromColumns, fromRecords, withDerivedFeatures, withOtherTasks } from './event-loop.js';
import { abortEachPhase, surviveFailures } from './failures.js';
import type { Scenario } from './figure.js';
import { runInHosts } from './hosts.js';
import { fitRepeatedly, keepModels } from './memory.js';
import type { ScenarioName } from './scenarios.js';
import { smallBesideHuge, twentyAtOnce } from './sharing.js';

const atScale =
  (scenario: Scenario) =>
  ({ scale }: { scale: number }): Promise<object> =>
    scenario(scale);

await serve<ScenarioName>({
  columns: atScale(fromColumns),
  records: atScale(fromRecords),
  derived: atScale(withDerivedFeatures),
  tasks: atScale(withOtherTasks),
  abort: atScale(abortEachPhase),
  twenty: atScale(twentyAtOnce),
  small: atScale(smallBesideHuge),
  failures: atScale(surviveFailures),
  hosts: atScale(runInHosts),
  memory: atScale(fitRepeatedly),
  models: atScale(keepModels),
});
