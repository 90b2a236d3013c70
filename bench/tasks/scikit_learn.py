"""scikit-learn's side of each task (see protocol.ts)."""

import sys
from pathlib import Path

from joblib import parallel_config
from sklearn.base import clone
from sklearn.ensemble import IsolationForest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

sys.path.insert(0, str(Path(__file__).parents[1] / "peers"))
from driver import Peer, serve, snake_case

REPEATS = 5
WARM_UP_ROWS = 500


class TaskPeer(Peer):
    def prepare(self, source, call, trees, threads, seed):
        self.load(**source)
        self.call, self.threads, self.seed = call, threads, seed
        # Folds and columns are what is spread over the threads, so a forest takes only one of them.
        if call.get("algorithm") == "cart":
            self.model = (DecisionTreeClassifier if self.classifies else DecisionTreeRegressor)(random_state=seed)
        else:
            self.model = self.create("random-forest", trees, 1, seed)
        if call["kind"] in ("importance", "dependence"):
            self.model = self.fit_on_all_threads(self.model, slice(None)).set_params(n_jobs=1)
        # Starts the worker processes, which later calls reuse.
        return self.run(slice(None, None, max(1, len(self.train) // WARM_UP_ROWS)))

    def run(self, rows=slice(None)):
        return getattr(self, self.call["kind"])(rows)

    def fit_on_all_threads(self, model, rows):
        if "n_jobs" in model.get_params():
            model.set_params(n_jobs=self.threads)
        return model.fit(self.train[rows], self.train_target[rows])

    def held_out_score(self):
        return float(self.model.score(self.test, self.test_target))

    def tree(self, rows):
        _, timing = self.timed(lambda: self.model.fit(self.train[rows], self.train_target[rows]))
        return {**timing, "score": self.held_out_score(), "leaves": int(self.model.get_n_leaves())}

    def search(self, rows):
        grid = {snake_case(name): values for name, values in self.call["grid"].items()}
        folds = (StratifiedKFold if self.classifies else KFold)(self.call["folds"], shuffle=True, random_state=self.seed)
        search = GridSearchCV(self.model, grid, cv=folds, n_jobs=self.threads, refit=False)

        # GridSearchCV's own refit would leave all threads but one idle.
        def search_and_refit():
            search.fit(self.train[rows], self.train_target[rows])
            self.fit_on_all_threads(clone(self.model).set_params(**search.best_params_), rows)

        _, timing = self.timed(search_and_refit)
        best = {name: search.best_params_[snake_case(name)] for name in self.call["grid"]}
        return {**timing, "score": float(search.best_score_), "bestOptions": best}

    def isolation(self, rows):
        # Its own n_jobs only slows the fit of such small trees, and scoring takes threads from joblib alone.
        def fit_and_score():
            model = IsolationForest(random_state=self.seed).fit(self.train[rows])
            with parallel_config("threading", n_jobs=self.threads):
                return model, -model.score_samples(self.train[rows])

        (model, scores), timing = self.timed(fit_and_score)
        leaves = sum(int(tree.get_n_leaves()) for tree in model.estimators_)
        return {**timing, "score": float(scores.mean()), "leaves": leaves}

    def dependence(self, _):
        # Its default for a regression forest averages over the trees' own weights, and never looks at the rows.
        options = {"grid_resolution": self.call["points"], "method": "brute"}
        model, rows = self.model.set_params(n_jobs=self.threads), self.test[: self.call["rows"]]
        _, timing = self.timed(lambda: partial_dependence(model, rows, [0], **options))
        leaves = sum(int(tree.get_n_leaves()) for tree in model.estimators_)
        return {**timing, "score": self.held_out_score(), "leaves": leaves}

    def importance(self, rows):
        options = {"n_repeats": REPEATS, "n_jobs": self.threads, "random_state": self.seed}
        result, timing = self.timed(
            lambda: permutation_importance(self.model, self.test[rows], self.test_target[rows], **options)
        )
        return {**timing, "score": self.held_out_score(), "topFeature": int(result.importances_mean.argmax())}


serve(TaskPeer())
