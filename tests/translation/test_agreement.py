"""English terms in a translation, from an engine whose output is known. # stands for a slot."""

import pytest

from hanyeong.text.marks import SLOTS

TERMS = {"필드": "field", "사과": "apple", "아이": "child", "정책": "policy", "서울": "Seoul"}
TERMS |= {"자료": "data"}


@pytest.fixture
def translate(scripted):
    def run(korean, output):
        output = output.replace("#", "{}").format(*SLOTS)
        result = scripted(lambda _: output).translate(korean, glossary=TERMS)
        assert not {"term", "literal"} & {warning.code for warning in result.warnings}
        return result.text

    return run


@pytest.mark.parametrize(
    ("korean", "output", "expected"),
    [
        ("여러 필드들을 고르세요.", "Choose multiple #.", "Choose multiple fields."),
        ("여러 필드를 고르세요.", "Choose several #.", "Choose several fields."),
        ("아이들에게 사과를 줘요.", "Give the # the #.", "Give the children the apple."),
        ("사과 세 개를 샀다.", "I bought three red #.", "I bought three red apples."),
        ("사과를 3개 샀다.", "I bought 3 #.", "I bought 3 apples."),
        ("두 개의 새 정책이 있다.", "There are two new #.", "There are two new policies."),
        ("모든 정책을 읽어요.", "Read all the #.", "Read all the policies."),
        ("필드 중 하나를 여세요.", "Open one of the #.", "Open one of the fields."),
        ("필드들의 값", "The values of the #", "The values of the fields"),
        ("정책을 읽어요.", "Read the #s.", "Read the policies."),
        ('"필드"들을 여세요.', 'Open the "#".', 'Open the "fields".'),
        ("그 <b>필드</b>들을 여세요.", "Open the ###.", "Open the <b>fields</b>."),
    ],
)
def test_a_term_takes_the_plural(translate, korean, output, expected):
    assert translate(korean, output) == expected


@pytest.mark.parametrize(
    ("korean", "output", "expected"),
    [
        ("필드를 여세요.", "Open the #.", "Open the field."),
        ("여러 필드 이름을 바꿔요.", "Change several # names.", "Change several field names."),
        ("필드들의 값", "The # values", "The field values"),
        ("모든 필드들을 여세요.", "Open every #.", "Open every field."),
        ("사과 한 개를 샀다.", "I bought one #.", "I bought one apple."),
        ("파이썬 3 정책을 읽어요.", "Read the Python 3 #.", "Read the Python 3 policy."),
        ("두 사람이 서울에 간다.", "Two people visit #.", "Two people visit Seoul."),
        ("많은 서울의 학생", "Many students in #", "Many students in Seoul"),
        ("사과 들고 가요.", "I carry the #.", "I carry the apple."),
        ("자료들이 비었다.", "The # is empty.", "The data is empty."),
    ],
)
def test_a_term_stays_singular(translate, korean, output, expected):
    assert translate(korean, output) == expected


@pytest.mark.parametrize(
    ("korean", "output", "expected"),
    [
        ("이 필드들은 비었다.", "This # is empty.", "These fields are empty."),
        ("그 필드들은 값을 담는다.", "That # also holds values.", "Those fields also hold values."),
        ("필드들이 없음을 안다.", "I know that # is gone.", "I know that fields are gone."),
        ("아이들이 논다.", "A # plays.", "The children play."),
        ("아이들이 있다.", "There's a #.", "There are children."),
        ("빈 필드들을 여세요.", "Open a # that is empty.", "Open fields that are empty."),
        ("필드들의 목록이 길다.", "The list of # is long.", "The list of fields is long."),
        ("필드들의 이름", "The #'s names", "The fields' names"),
        ("아이들의 이름", "The #'s names", "The children's names"),
    ],
)
def test_the_words_beside_a_plural_agree(translate, korean, output, expected):
    assert translate(korean, output) == expected


@pytest.mark.parametrize(
    ("korean", "output", "expected"),
    [
        ("사과와 정책", "A # and an #", "An apple and a policy"),
        ("그 <b>사과</b>를 먹어요.", "Eat a ###.", "Eat an <b>apple</b>."),
        ("필드 사과를 먹어요.", "Eat an # #.", "Eat a field apple."),
        ("비타민 A 사과", "Vitamin A #", "Vitamin A apple"),
        ("`int`를 주세요.", "Give a #.", "Give an `int`."),
        ("{name}을 주세요.", "Give an #.", "Give an {name}."),
    ],
)
def test_a_and_an_agree(translate, korean, output, expected):
    assert translate(korean, output) == expected
