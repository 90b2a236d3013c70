/**
 * What the library knows of a loss of boosting. Its arithmetic is in the kernel of the same name, and
 * assembly/boost/objectives/objective.ts describes when each part of that is used.
 */
export interface Objective {
  readonly task: 'classification' | 'regression' | 'ranking' | 'survival';
  /** A member of `ObjectiveKind`, in assembly/boost/objectives/index.ts. */
  readonly kernel: string;
  /** The link function, which the model saves. A regression has a `classCount` of 1. */
  readonly link: (classCount: number) => 'identity' | 'log' | 'logit' | 'softmax';
  /** The power of the mean that the variance follows. Only the Tweedie family has one, and so takes an `exposure`. */
  readonly variancePower?: number;
  /** The options that only some losses take, each with its default under this loss. The kernel is given the first. */
  readonly parameters?: Readonly<Record<string, number>>;
  /** Says why the loss cannot learn some targets, to follow "The loss needs". `describeRow` gives "row 3 has -1". */
  readonly findTargetFault?: (targets: Float64Array, describeRow: (row: number) => string) => string | undefined;
}
