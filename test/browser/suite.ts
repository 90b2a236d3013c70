import { describeIfPresent } from '../shared-files';
import { chromiumPath } from './chromium';

export const describeWithChromium = (name, body) =>
  describeIfPresent(chromiumPath, 'Chromium on the PATH, or its path in CHROMIUM', name, body);
