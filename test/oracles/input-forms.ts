import { parseCsv } from 'treefit';
import { toCsv, toMatrix, toRecords } from './problems';

/** Each turns columns named x0, x1, ... into one of the accepted forms. */
export const INPUT_FORMS = {
  columns: (columns) => columns,
  records: toRecords,
  matrix: toMatrix,
  table: (columns) => parseCsv(toCsv(columns)),
};
