/** How the arena is spent. No figure here changes a model, and tests shrink them to take large data's paths. */
export const BUDGET = {
  /** For a workspace's nodes, and again for its copies of cells. A larger tree is grown in parts. */
  workspaceRoom: 2 ** 27,
};
