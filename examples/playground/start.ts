import { servePlayground } from './server.js';

const { url } = await servePlayground(Number(process.env.PORT ?? 0));
console.log(`The playground is at ${url}\nCtrl-C stops it.`);
