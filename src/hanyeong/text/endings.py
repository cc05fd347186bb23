"""The speech level of a Korean sentence, told by its final ending.

The longest listed ending of the last word decides. An ending that many nouns share (어 in 영어,
자 in 의자) is listed only with the stems that take it.
"""

import re

from hanyeong.text.scripts import final_consonant

LEVELS = ("formal", "polite", "casual", "plain")  # 합쇼체, 해요체, 해체, 해라체

_A_STEMS = (
    "같알않좋많높받앉찮말작팔살녹돌잡좁참맞찾낮짧밝놀남닫닦깎놓날달갚볶뽑쫓막감삶담닮옳맑얇낡맡쌓"
)
_EO_STEMS = (
    "ㅆ없싶싫먹들웃죽믿넣열물걸길멀울풀읽입씻벗적찍묻늦젊넓굶숨뛰쉬되밀빌틀떨썰끊섞접씹붙넘잊잃늙"
)
_OTHER_STEMS = "하되렇떻춥덥쉽렵맵겁깝럽엽섭맙답쁘프르크싸않"

# "^" is the start of the word, a lone consonant is the 받침 of any syllable, and [가나]다 is
# 가다 and 나다.
_ENDINGS = {
    "formal": "ㅂ니다 ㅂ니까 ㅂ시다 ㅂ시오 ㅂ시요 ㅂ디다 ㅂ디까 십쇼",
    "polite": "요 죠",
    "casual": f"""
        [{_A_STEMS}잖꽂낳쏟속갈]아 ^[나모안]아 [{_EO_STEMS}얻줄늘]어 ^[신불주두집]어
        [{_A_STEMS}{_EO_STEMS}{_OTHER_STEMS}거뭐디제구야니시]지 이지 개지 때지 봐주지 [보타피짖다]네
        ^[굴벌]어 ^쏴 빨개 하얘 냄새나 까나 [프준]대
        [는은인뭔딘한된]지 ^[가오보주사자]지 얼마지 [{_A_STEMS}{_EO_STEMS}{_OTHER_STEMS}이리나]네
        ^[가오]네 야 해 줘 봐 돼 워 져 려 쳐 켜 껴 겨 혀 셔 펴 춰 꿔 둬 놔 써 빼 뻐 벼 렇대
        ㄹ래 ㄹ게 ㄹ까 ㄹ걸 [는은인한던ㅆ]걸 ㄴ데 거든 [다라자냐]니까 [다라자냐][고구] 다며 다면서
        그래 바래 [ㅆ없않찮한된온간는]대 [ㅆ없않는하좋렇]군 [ㅆ없되려]나 지마 짝마 어때 그치 같애
        ^[가와사타마커꺼떠내싸응] ^안녕 ^안[가와] ^잘[가자] [어아라려져러서]와 [어아라려져]가
        ^나[가와]
        [억어각증]나 ^[만떠끝신화]나 [나바]빠 [아고]파 슬퍼 [보직삭쓰끓숙죽줄붙높먹]여
        [끝보지러꺼힘]내 비싸 [불눌둘질을흘울]러 ^[몰골달빨올바잘놀]라 일어서 물러서 다녀 없애
    """,
    "plain": """
        다 냐 니 렴 려무나 자꾸나 구나 더라 거라 너라 [아어여해줘봐와워려쳐켜겨셔져둬써마주]라
        ^[가사자타하보]라 [어아라려]가라 ^나가라 [는은던]가 [것엇구디제]인가
        [하보먹읽웃믿넣열놀쉬걷듣찍씻들말잡앉찾받살참놓닫]자
        ^[가쓰타사두]자 [어아라려해러]가자 ^나가자 [어아여해와]주자 [내나추우리시꾸치키]자 챙기자
    """,
    # Nouns, adverbs and clauses that only look like one of the above.
    None: """
        [필중개담강]요 ^[수주동민소고요]요 [기중]가요 ^[분시심평광]야 [어아해]야 ^야 지난해
        ^[올새손오동서남재견화방침대위의통인비관피이]해 ^[고배우격염]려 오히려 [샤파타]워 플라워
        ^[빨몰]래 ^[길멀]게 가운데 ^[근군]데 그런데 [페베테]이지 [메세소]시지
        낙지 ^잡지 [연친]구지
        ^다 캐나다 ^[바소과최혼]다 [앞밤]바다 ^사이다 [날때해집람]마다 [것각]보다 베란다
        [머구]니 ^[언미아]니 더니 그러니 ^누구나 [관수]리자 [응제]시자 후보자 초보자
    """,
}


def _spell_out(pattern: str) -> list[str]:
    spellings = [""]
    for choice, letter in re.findall(r"\[(\w+)\]|(.)", pattern):
        spellings = [start + each for start in spellings for each in choice or letter]
    return spellings


_LEVEL_OF = {
    ending: level
    for level, patterns in _ENDINGS.items()
    for pattern in patterns.split()
    for ending in _spell_out(pattern)
}
_LONGEST = max(map(len, _LEVEL_OF))
# On the reversed sentence: whatever is no word, the last word, and the word before it.
_LAST_WORDS = re.compile(r"[\W_ㄱ-ㅣ]*+([가-힣]++)(?:( ?[,!~]?[ ,]?)([가-힣]++))?")
_AFTERTHOUGHTS = frozenset(("좀", "제발", "꼭", "빨리", "혹시", "정말", "진짜"))


def speech_level(sentence: str) -> str | None:
    """One of `LEVELS`, or None for a fragment, a noun, or an ending that could be either."""
    if not (match := _LAST_WORDS.match(sentence[::-1])):
        return None
    last, gap, before = (part[::-1] for part in match.groups(""))
    if sentence[: -match.end(1)][-1:].strip("\"'“‘([ "):
        last = "것" + last  # the tail of a word that began in other letters: PC야, 3다, Tom가
    if (before, last) == ("잘", "자"):
        return "casual"
    if last == "아니" and before and "," not in gap:  # "do you know", not "no"
        return "plain"
    level = _level_of(last)
    if level is None and before and (last in _AFTERTHOUGHTS or ("," in gap and len(last) < 4)):
        level = _level_of(before)  # 도와줘 제발; 고마워요, 톰
        return level if last in _AFTERTHOUGHTS or not before.endswith(("데", "니")) else None
    return level


def _level_of(word: str) -> str | None:
    word = "^" + word
    for length in range(min(_LONGEST, len(word)), 0, -1):
        ending = word[-length:]
        if ending in _LEVEL_OF:
            return _LEVEL_OF[ending]
        final = final_consonant(ending[0]) if ending[0] != "^" else ""
        if final and (level := _LEVEL_OF.get(final + ending[1:])):
            return level
    return None
