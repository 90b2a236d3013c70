/** The modules of kernels that are loaded beside those of training, by their entries in `assembly/`. */
export const ADDED_MODULES = ['inspection', 'boosting', 'refits', 'classic-trees', 'several-targets', 'survival-trees'];

/** What a module defines, where it compiles shared code in another way. */
export const MODULE_FLAGS: Readonly<Record<string, string[]>> = {
  'several-targets': ['--use', 'TARGETS=1'],
  'survival-trees': ['--use', 'SURVIVAL=1'],
};

/** The modules that share the arena each have this much of its first page for their constants. */
export const CONSTANT_BYTES = 8192;
