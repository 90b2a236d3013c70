import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, launch } from 'puppeteer-core';
import { makeFolder, removeFolder } from '../oracles/processes';
import { findProgram } from './find-program.js';

/** From the variable FIREFOX, or else from the PATH. */
export const firefoxPath = process.env.FIREFOX ?? findProgram('firefox-esr', 'firefox');

/** Puppeteer's profile turns off updates and telemetry. These turn off the rest, and no host name is ever looked up. */
const OFFLINE = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'toolkit.telemetry.unified': false,
};

/** Playwright needs a build of Firefox of its own. Puppeteer drives an ordinary one, and its pages are called alike. */
export function launchFirefox(): Promise<Browser> {
  return launch({ browser: 'firefox', executablePath: firefoxPath, extraPrefsFirefox: OFFLINE });
}

const PLAIN = {
  ...OFFLINE,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'browser.dom.window.dump.enabled': true,
};
const PATIENCE_MILLISECONDS = 100_000;

/**
 * Gives the JSON that a page passes to `dump` after the word "answer". While Firefox is driven, `new Worker` inside a worker
 * can block for ever, even in a page with no library, so this one is not driven.
 */
export async function askPlainFirefox(url: string): Promise<unknown> {
  const profile = makeFolder();
  const lines = Object.entries(PLAIN).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);
  writeFileSync(join(profile, 'user.js'), lines.join('\n'));
  const firefox = spawn(firefoxPath, ['--headless', '--profile', profile, url], {
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: PATIENCE_MILLISECONDS,
  });
  const ended = once(firefox, 'close');
  try {
    for await (const line of createInterface(firefox.stdout)) {
      if (line.startsWith('answer ')) return JSON.parse(line.slice('answer '.length));
    }
    throw new Error('Firefox ended with no answer.');
  } finally {
    firefox.kill();
    firefox.stdout.resume();
    await ended;
    removeFolder(profile);
  }
}
