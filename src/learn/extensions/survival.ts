export { survivalGrower } from '../survival/grower.js';
