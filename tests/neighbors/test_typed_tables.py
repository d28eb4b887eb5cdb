"""DataFrames with text, categories, yes/no columns, gaps, skewed amounts and mixed units."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut, load_model, save_model
from streambasis.neighbors.variables import table_variables

pytestmark = pytest.mark.filterwarnings("error")


def customers(n=600, seed=0):
    random, y = np.random.default_rng(seed), np.arange(n) % 3
    plan = np.where(random.random(n) < 0.9, y, random.integers(3, size=n))
    table = pd.DataFrame(
        {
            "spent": random.lognormal(3 + 2 * y, 0.5),
            "age": random.normal(np.array([25, 60, 40])[y], 4),
            "plan": pd.Categorical(np.array(["free", "plus", "team"])[plan]),
            "region": random.choice(["north", "south", "east"], n),
            "newsletter": pd.array(random.random(n) < 0.5, "boolean"),
        }
    )
    return table.mask(random.random(table.shape) < 0.03), y


@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize(("n", "seed"), [(200, 0), (600, 1), (2000, 2)])
def test_the_groups_are_found_and_not_the_unrelated_categories(n, seed, k):
    table, y = customers(n, seed)
    model = NeighborCut(k, random_state=0).fit(table)
    assert (model.candidate_, model.view_) == ("mixture", "standardized")
    assert list(table.columns[model.skewed_columns_]) == ["spent"]
    assert adjusted_rand_score(y, model.labels_) > 0.9
    assert_array_equal(model.predict(table), model.labels_)


def test_a_stream_of_tables_is_stored_and_takes_new_values(tmp_path):
    table, y = customers()
    model = NeighborCut(3, random_state=0).partial_fit(table[:250]).partial_fit(table[250:])
    whole = NeighborCut(3, random_state=0).fit(table)
    assert_array_equal(model.predict(table), whole.labels_)
    save_model(model, tmp_path / "model.npz")
    new = table.assign(region="west")
    labels = load_model(tmp_path / "model.npz").predict(new)
    assert_array_equal(labels, model.predict(new))
    assert adjusted_rand_score(y, labels) > 0.85


def test_a_missing_category_makes_no_cluster():
    table, y = customers()
    table.loc[::2, "plan"] = table.loc[::2, "region"] = None
    assert adjusted_rand_score(y, NeighborCut(random_state=0).fit_predict(table)) > 0.85


def test_a_column_of_dates_is_refused_by_name():
    table = customers()[0].assign(joined=pd.Timestamp("2020-01-01"))
    with pytest.raises(TypeError, match="'joined' holds datetime64"):
        NeighborCut().fit(table)


@pytest.mark.parametrize("n_large", [3, 8, 50])
def test_principal_components_are_no_table_even_where_their_spreads_level_out(n_large):
    random = np.random.default_rng(n_large)
    spreads = np.append(np.geomspace(6, 1.2, n_large), np.ones(50 - n_large))
    noise = random.normal(size=(10_000, 50))
    assert table_variables(noise * spreads) is None
    assert table_variables(noise) is not None
    assert table_variables(noise * random.lognormal(size=50)) is not None


@pytest.mark.parametrize("n", [200, 700])
def test_so_are_a_few_of_their_rows_in_which_the_order_is_blurred(n):
    random = np.random.default_rng(n)
    spreads = np.append(np.geomspace(6, 1.2, 8), np.ones(42))
    noise = random.standard_t(5, size=(n, 50))
    assert table_variables(noise * spreads) is None
    assert table_variables(noise) is not None
    assert table_variables(noise * random.permutation(np.geomspace(3, 1, 50))) is not None
