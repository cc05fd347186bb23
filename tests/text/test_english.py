import pytest

from hanyeong.text.english import article, plural, plural_verb

NOUNS = """
    field:fields, class:classes, batch:batches, epoch:epochs, policy:policies, key:keys,
    leaf:leaves, roof:roofs, knife:knives, hero:heroes, photo:photos, analysis:analyses,
    virus:viruses, alias:aliases, schema:schemas, Child:Children, grandchild:grandchildren,
    woman:women, German:Germans, specimen:specimens, vertex:vertices, API:APIs, CPU:CPUs, OS:OSes,
    iPhone:iPhones, text box:text boxes, Point of Sale:Points of Sale,
    out of memory error:out of memory errors, built-in function:built-in functions,
    sister-in-law:sisters-in-law, key (music):keys (music)
"""


@pytest.mark.parametrize("entry", NOUNS.split(","))
def test_plurals(entry):
    one, many = entry.strip().split(":")
    assert (plural(one), plural(many)) == (many, many)


@pytest.mark.parametrize("term", ["user data", "Software", "series", "C++", "Windows 11", "김치"])
def test_some_terms_have_no_other_form(term):
    assert plural(term) == term


def test_plural_verbs():
    verbs = "is isn't has doesn't uses passes caches matches tries lies goes echoes as across its"
    forms = "are aren't have don't use pass cache match try lie go echo as across its"
    assert [plural_verb(verb) for verb in verbs.split()] == forms.split()


PHRASES = """
    an apple, a field, an hour, a house, a user, an umbrella, a unit, an uninstaller, a European,
    an unidentified file, a one-time code, an Écu, a URL, an API, a UTF-8 file, an HTTP header,
    a NASA probe, a RAM disk, an LED, an SDK, an MP3, an OSError, a URLError, a SyntaxError,
    an iPhone, an X-ray, an f-string, a str, an html file, an 8-bit value, an 11, a 110, an 18th,
    a 3D model
"""


@pytest.mark.parametrize("phrase", PHRASES.split(","))
def test_the_article_follows_the_sound(phrase):
    expected, rest = phrase.split(maxsplit=1)
    assert article(rest) == expected


@pytest.mark.parametrize("text", ["{name}", "%s", "김치", ""])
def test_a_placeholder_has_no_known_article(text):
    assert article(text) is None
