import pytest

from fewlabel._cli.priors import read_priors


@pytest.mark.parametrize(
    ("texts", "priors"),
    [
        (["ALL=0.7,AML=0.3"], {"ALL": 0.7, "AML": 0.3}),
        (["ALL = .7, AML = 3e-1,"], {"ALL": 0.7, "AML": 0.3}),
        (["T, CD4+=0.5,pH=7=0.25", "1.0=0.25"], {"T, CD4+": 0.5, "pH=7": 0.25, "1": 0.25}),
        (["x=1,y=0.4", "x=0.6"], {"x=1,y": 0.4, "x": 0.6}),
    ],
)
def test_class_names_may_hold_any_character(texts, priors, capsys):
    assert read_priors(texts, list(priors)) == priors
    assert capsys.readouterr().err == ""


def test_shares_that_do_not_add_up_are_pointed_out(capsys):
    assert read_priors(["a=0.7,b=0.03"], ["a", "b"]) == {"a": 0.7, "b": 0.03}
    assert "add up to 0.73" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a=0.7,B=0.3", "names 'B', which no label does. The classes are 'a', 'b'"),
        ("a=1", "lacks 'b'"),
        ("a=0.5,a=0.5", "names 'a' twice"),
        ("a=0,7,b=0,3", "with decimal points"),
        ("0.7,0.3", "Write CLASS=SHARE"),
        ("", "Write CLASS=SHARE"),
        *((f"a=1,b={bad}", f"gives 'b' the share '{bad}'") for bad in ("", 0, -1, "nan", "30%")),
    ],
)
def test_mistakes(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_priors([text], ["a", "b"])
