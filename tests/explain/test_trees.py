import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

import pgmkit as pk

RNG = np.random.default_rng(0)
# On a lattice, trying every point is sure to visit every step of a tree.
LATTICE = {"u": np.arange(1201) / 1200, "v": np.arange(-1500, 1501) / 10, "n": np.arange(901)}
X = pd.DataFrame({"u": RNG.integers(0, 301, 150) / 300, "v": RNG.integers(-375, 376, 150) / 2.5})
X["n"] = RNG.integers(0, 901, 150)
Y = np.sin(9 * X.u) + X.v * X.n / 5e4 + RNG.normal(size=150)
CLASSES = pd.qcut(Y, 3, labels=False)
TOWNS = X.assign(town=RNG.choice(["Ayr", "Ely", "Rye"], 150))[["u", "town", "v", "n"]]
FEW = {"n_estimators": 8, "random_state": 0}


def encoded(model, rest="passthrough"):
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), ["town"]), remainder=rest), model
    )


@pytest.mark.parametrize(
    ("model", "data", "y"),
    [
        (tree.DecisionTreeRegressor(random_state=0), X, Y),
        (tree.DecisionTreeClassifier(random_state=0), X, CLASSES),
        (ensemble.RandomForestRegressor(**FEW), X, np.c_[Y, Y**2]),
        (ensemble.RandomForestClassifier(**FEW, class_weight="balanced"), X, CLASSES),
        (ensemble.RandomForestClassifier(**FEW), X, np.c_[CLASSES, Y > 0]),
        (ensemble.GradientBoostingRegressor(**FEW), X, Y),
        (ensemble.GradientBoostingClassifier(**FEW), X, CLASSES),
        (ensemble.HistGradientBoostingClassifier(max_iter=8), X, CLASSES),
        (ensemble.HistGradientBoostingRegressor(max_iter=8), TOWNS.astype({"town": "category"}), Y),
        (encoded(ensemble.RandomForestRegressor(**FEW)), TOWNS, Y),
        (encoded(ensemble.RandomForestClassifier(**FEW), StandardScaler()), TOWNS, CLASSES),
        (encoded(ensemble.HistGradientBoostingRegressor(max_iter=8), StandardScaler()), TOWNS, Y),
    ],
)
def test_thresholds_give_the_range_of_brute_force(model, data, y):
    predict = getattr(model.fit(data, y), "predict_proba", model.predict)
    table = pk.CIU(model, data, (-99, 99)).explain(data[:4], list(LATTICE)).table
    assert set(table["method"]) == {"thresholds"}
    for (i, name), rows in table.groupby(["instance", "feature"]):
        values = LATTICE[name].clip(data[name].min(), data[name].max())
        values = values if name == "n" else np.append(values[:-1] + np.diff(values) / 2, values[-1])
        outputs = predict(data.iloc[[i] * len(values)].assign(**{name: values}))
        outputs = np.hstack(outputs) if isinstance(outputs, list) else outputs
        np.testing.assert_allclose(rows["ymin"], outputs.min(axis=0), atol=1e-9)
        np.testing.assert_allclose(rows["ymax"], outputs.max(axis=0), atol=1e-9)


def test_sampling_stays_inside_the_exact_range_and_misses_some_of_it():
    model = ensemble.ExtraTreesRegressor(**FEW).fit(X.to_numpy(), Y)
    exact, sampled = (pk.CIU(model, X, exact=e).explain(X[:30]).table for e in (True, False))
    assert (exact.ci >= sampled.ci - 1e-12).all() and (exact.ci > sampled.ci + 0.01).any()
    assert set(sampled["method"]) == {"sampled"}


def test_trees_that_see_mixed_or_moved_features_are_sampled():
    forest = ensemble.RandomForestRegressor(**FEW)
    rotated = pk.CIU(make_pipeline(PCA(), forest).fit(X, Y), X, (-9, 9))
    assert set(rotated.explain(X[:1]).table["method"]) == {"sampled"}
    causal = pk.CIU(forest.fit(X, Y), X, (-9, 9), causal=pk.LinearSEM({("u", "n"): 50.0}))
    assert causal.explain(X[:1]).table["method"].tolist() == ["sampled", "thresholds", "thresholds"]


def test_the_boy_on_the_titanic():
    people = pk.datasets.titanic()
    encode = make_column_transformer(
        (OneHotEncoder(), ["gender", "class", "embarked"]), remainder="passthrough"
    )
    forest = ensemble.RandomForestClassifier(min_samples_leaf=3, random_state=0)
    model = make_pipeline(encode, forest).fit(people.iloc[:, :-1], people["survived"])
    boy = dict(zip(people, ["male", 8, "1st", "Cherbourg", 72, 0, 0], strict=False))
    ciu = pk.CIU(model, people, vocabulary=pk.datasets.titanic_vocabulary())
    table = ciu.explain(boy, [*ciu.features, "Family"]).table.query("output == 1")
    assert ciu.explain(boy).text().startswith("Output 1 is 0.")
    ci, cu = table.set_index("feature")[["ci", "cu"]].T.to_dict("index").values()
    # As in the R package's account: youth helps, being male hurts, and a parent would have helped.
    assert ci["age"] > 0.3 and cu["age"] > 0.8 and cu["gender"] == 0
    assert cu["parch"] < 0.1 and ci["Family"] > ci["parch"] > 0.1


def test_the_drill_down_into_a_house_in_ames():
    houses = pk.datasets.ames()
    encode = make_column_transformer(
        (OrdinalEncoder(), make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    model = make_pipeline(encode, ensemble.HistGradientBoostingRegressor(max_iter=40))
    model.fit(houses.iloc[:, :-1], houses["Sale_Price"])
    ciu = pk.CIU(model, houses, vocabulary=pk.datasets.ames_vocabulary())
    house = houses[houses["Sale_Price"] > 500_000].iloc[0]
    top = ciu.explain(house).table.set_index("feature")
    inner = ciu.explain(house, within="Basement").table.set_index("feature")
    assert top["ci"].idxmax() == "Living area" and inner["ci"].idxmax() == "Basement size"
    span = top.ymax["Basement"] - top.ymin["Basement"]
    np.testing.assert_allclose(inner["ci"], (inner.ymax - inner.ymin) / span)
