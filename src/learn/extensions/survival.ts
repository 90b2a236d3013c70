export { describeOrder } from '../../metrics/orders.js';
export { survivalGrower } from '../survival/grower.js';
