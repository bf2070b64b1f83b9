import pytest

from pgmkit.models.pedigree import Pedigree

TRIO = Pedigree({"child": ("mother", "father")})
SHARES = {"a": 0.1, "b": 0.25, "c": 0.3, "d": 0.05}
A, B = SHARES["a"], SHARES["b"]


def ratio(family, person, sample, mutation=0.0, **relatives):
    profiles = {name: {"L": tuple(pair)} for name, pair in relatives.items()}
    match = family.likelihood_ratio(
        person, {"L": tuple(sample)}, profiles, {"L": SHARES}, mutation=mutation
    )
    return match.ratio


@pytest.mark.parametrize(
    ("mother", "child", "man", "index"),
    [
        ("aa", "aa", "aa", 1 / A),
        ("aa", "ab", "bb", 1 / B),
        ("ac", "ba", "bd", 1 / (2 * B)),
        ("ab", "ab", "ab", 1 / (A + B)),
        ("ab", "ab", "aa", 1 / (A + B)),
        ("ab", "ab", "ac", 1 / (2 * (A + B))),
        ("aa", "ab", "cd", 0),
    ],
)
def test_the_textbook_paternity_index(mother, child, man, index):
    assert ratio(TRIO, "father", man, mother=mother, child=child) == pytest.approx(index)


def test_other_textbook_kinships():
    assert ratio(TRIO, "father", "ac", child="ab") == pytest.approx(1 / (4 * A))
    siblings = Pedigree({"x": ("m", "f"), "y": ("m", "f")})
    assert ratio(siblings, "x", "cd", y="ab") == pytest.approx(1 / 4)
    assert ratio(siblings, "x", "ab", y="ab") == pytest.approx(
        (1 + A + B + 2 * A * B) / (8 * A * B)
    )
    cousins = Pedigree({"p": ("m", "f"), "q": ("m", "f"), "x": ("p", None), "y": (None, "q")})
    assert ratio(cousins, "x", "aa", y="aa") == pytest.approx(3 / 4 + 1 / (4 * A))
    assert ratio(cousins, "x", "aa") == pytest.approx(1)


def test_mutation_softens_an_exclusion_and_merging_alleles_is_exact():
    found = ratio(TRIO, "father", "cc", 0.01, mother="aa", child="ab")
    full = TRIO.network(SHARES, mutation=0.01)
    known = {"mother.genotype": "a/a", "child.genotype": "a/b"}
    assert found == pytest.approx(full.query("father.genotype", known)["c/c"] / 0.3**2)
    assert 0.005 < found < 0.02


def test_loci_multiply_and_a_relative_may_lack_one():
    match = TRIO.likelihood_ratio(
        "father",
        sample={"L": ("b", "b"), "M": (9.3, 7)},
        relatives={"mother": {"L": ("a", "a")}, "child": {"L": ("a", "b"), "M": (6, 9.3)}},
        frequencies={"L": SHARES, "M": {6: 0.2, 7: 0.2, 9.3: 0.05}},
    )
    assert match.loci.to_dict() == pytest.approx({"L": 4, "M": 5})
    assert match.ratio == pytest.approx(20)
    assert match.probability(prior=1 / 11) == pytest.approx(2 / 3)


def test_the_network_infers_which_parent_gave_which_allele():
    bn = TRIO.network(SHARES)
    assert len(bn.graph.latent) == 6
    marginals = bn.marginals({"child.genotype": "a/b", "mother.genotype": "a/c"})
    assert marginals["child.paternal"]["b"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ratio(TRIO, "father", "ab", mother="aa", child="bb"), "'L'.*cannot occur"),
        (lambda: ratio(TRIO, "father", "az"), "allele 'z'"),
        (lambda: ratio(TRIO, "Father", "ab"), "Did you mean 'father'"),
        (lambda: ratio(TRIO, "father", "abc"), "must be a pair"),
        (lambda: ratio(TRIO, "father", "ab", father="ab"), "leave them out"),
        (lambda: TRIO.network({"a": 0.7, "b": 0.7}), "sum to 1.4"),
        (lambda: TRIO.network({"a": 0}), "frequency of the allele 'a'"),
        (lambda: Pedigree({"x": ("m", "f"), "y": ("f", "m")}), "both a mother and a father"),
        (lambda: Pedigree({"x": ("y", None), "y": ("x", None)}), "cycle"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
