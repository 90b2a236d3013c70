// The table of gains and the ID3 tree of three textbook examples. data/README.md credits them.

import { fitSync, readTable, splitGains, toText } from 'treefit';

const EXAMPLES = [
  { file: 'play-tennis.csv', options: { target: 'PlayTennis' } },
  { file: 'sales.csv', options: { target: '销量', ignore: ['序号'] } },
  { file: 'transport.csv', options: { target: 'Transportation mode', categorical: ['Car ownership'] } },
];

const round = (figure: number): number => Number(figure.toFixed(3));

for (const { file, options } of EXAMPLES) {
  const table = await readTable(new URL(`data/${file}`, import.meta.url));
  const { impurity, features } = splitGains(table, options);
  const rows = features.map(({ feature, gain, splitInfo, gainRatio }) => [
    feature,
    { gain: round(gain.entropy), splitInfo: round(splitInfo), gainRatio: round(gainRatio) },
  ]);
  console.log(`${file}: the entropy is ${impurity.entropy.toFixed(3)}`);
  console.table(Object.fromEntries(rows));
  console.log(toText(fitSync(table, { ...options, algorithm: 'id3' })));
}
