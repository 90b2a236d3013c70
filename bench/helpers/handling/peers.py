"""The peers of the suite `handling`. Each loads from its own quickest form, and boosters have treefit's tree sizes."""

import json
import pickle
import sys
import time

import numpy as np

data = {}
models = {}


def read(path, rows):
    data["columns"] = np.fromfile(path).reshape(-1, rows)
    return {}


def fit_scikit_learn(features, target, trees, has_classes):
    from sklearn import ensemble

    kind = ensemble.RandomForestClassifier if has_classes else ensemble.RandomForestRegressor
    saved = pickle.dumps(kind(trees, max_features="sqrt", n_jobs=-1).fit(features, target).set_params(n_jobs=None))
    return lambda: pickle.loads(saved), lambda model: model.feature_importances_


def fit_lightgbm(features, target, trees, _):
    import lightgbm

    saved = lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(features, target), trees).model_to_string()
    return lambda: lightgbm.Booster(model_str=saved), lambda model: model.feature_importance("gain")


def fit_xgboost(features, target, trees, _):
    import xgboost

    options = {"objective": "binary:logistic", "eta": 0.1, "max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide"}
    saved = xgboost.train(options, xgboost.DMatrix(features, target), trees).save_raw("ubj")
    return lambda: xgboost.Booster(model_file=saved), lambda model: model.get_score(importance_type="total_gain")


def fit(peer, trees, hasClasses):
    train = {"scikit-learn": fit_scikit_learn, "lightgbm": fit_lightgbm, "xgboost": fit_xgboost}[peer]
    models[peer] = train(data["columns"][:-1].T, data["columns"][-1], trees, hasClasses)
    return {}


def timed(call, *arguments):
    started = time.perf_counter()
    # The result outlives the timing, which then leaves out its destruction.
    _result = call(*arguments)
    return {"seconds": time.perf_counter() - started}


def load(peer):
    return timed(models[peer][0])


def importances(peer):
    open_model, measure = models[peer]
    return timed(measure, open_model())


def score(metric):
    from sklearn import metrics

    name = {"mse": "mean_squared_error", "mae": "mean_absolute_error", "r2": "r2_score", "accuracy": "accuracy_score"}
    columns = data["columns"].astype(np.int32) if metric == "accuracy" else data["columns"]
    return timed(getattr(metrics, name[metric]), *columns)


COMMANDS = {each.__name__: each for each in (read, fit, load, importances, score)}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(COMMANDS[request["command"]](**request["arguments"])), flush=True)
