import { setWorkerUrl } from 'treefit';
import { SAMPLES, type Sample } from '../samples.js';
import { type Dataset, readDataset, type Use } from './dataset.js';
import { byId, create, onSubmit } from './dom.js';
import { showCount } from './figures.js';
import { showProblems } from './messages.js';
import { fieldOf } from './option-fields.js';
import { Preview } from './preview.js';
import { offerSheets, readingOptions, resetReading, setUpReading } from './reading-form.js';
import { setUpResult, showResult } from './result.js';
import { resetTraining, runTraining, setUpTraining, showFittingFields, stopTraining } from './training-form.js';

const picker = byId<HTMLInputElement>('file');
const status = byId('data-status');
let source: { file: File; sample?: Sample };
let reading: AbortController | undefined;
let shown: { dataset: Dataset; preview: Preview } | undefined;

function showChoices(): void {
  if (!shown) return;
  shown.preview.mark(fieldOf('target').value);
  showFittingFields(shown.dataset);
}

/** What was chosen before the file was read again, or else what suits the sample. */
function findUse(name: string): Use {
  const suited = (['ignore', 'categorical'] as const).find((use) => source.sample?.[use]?.includes(name));
  return shown?.dataset.columns.get(name)?.use ?? suited ?? 'as-read';
}

async function read(): Promise<void> {
  const { file, sample } = source;
  reading?.abort();
  reading = new AbortController();
  const { signal } = reading;
  stopTraining();
  for (const id of ['preview', 'training', 'result']) byId(id).hidden = true;
  showProblems(byId('data-problems'), []);
  status.textContent = `Reading ${file.name}…`;
  try {
    const dataset = await readDataset(file, readingOptions(), signal);
    for (const column of dataset.columns.values()) column.use = findUse(column.name);
    resetTraining(dataset, shown ? fieldOf('target').value : (sample?.target ?? ''));
    shown = { dataset, preview: new Preview(dataset, showChoices) };
    showChoices();
    const size = `${showCount(dataset.table.rowCount, 'row')}, ${showCount(dataset.columns.size, 'column')}`;
    status.textContent = `${file.name}: ${size}. ${sample?.credit ?? ''}`;
    byId('preview').hidden = byId('training').hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    status.textContent = `${file.name} was not read.`;
    showProblems(byId('data-problems'), [error]);
    offerSheets(error as Error);
  }
}

function open(file: File, sample?: Sample): void {
  [source, shown] = [{ file, sample }, undefined];
  resetReading();
  byId<HTMLFormElement>('training-form').reset();
  if (sample) fieldOf('algorithm').value = sample.algorithm;
  read();
}

async function openSample(sample: Sample): Promise<void> {
  try {
    const response = await fetch(sample.path);
    open(new File([await response.blob()], sample.path.replace(/.*\//, '')), sample);
  } catch {
    showProblems(byId('data-problems'), ['The sample could not be fetched. Is the playground’s server still running?']);
  }
}

async function trainAndShow(): Promise<void> {
  const { dataset, preview } = shown as NonNullable<typeof shown>;
  const trained = await runTraining(dataset);
  if (!trained) return;
  // Training leaves out text that only names the rows, and the menus should say so.
  const used = new Set([trained.target, ...trained.model.features]);
  for (const column of dataset.columns.values()) if (!used.has(column.name)) column.use = 'ignore';
  preview.drawHead();
  showResult(trained);
  byId('result-title').focus({ preventScroll: true });
  byId('training').scrollIntoView();
}

setWorkerUrl('worker.js');
setUpReading(read);
setUpTraining();
setUpResult();
onSubmit(byId('training-form'), trainAndShow);
byId('training-form').onchange = showChoices;
for (const sample of SAMPLES) {
  byId('samples').append(create('button', { type: 'button', onclick: () => openSample(sample) }, [sample.title]));
}
byId('choose').onclick = () => picker.click();
picker.onchange = () => {
  if (picker.files?.[0]) open(picker.files[0]);
  // So that the same file can be chosen again once it is corrected.
  picker.value = '';
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add('dragging');
};
document.ondragleave = () => document.body.classList.remove('dragging');
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove('dragging');
  if (event.dataTransfer?.files[0]) open(event.dataTransfer.files[0]);
};
