"""Things people do: each verb with the objects, places and times that make sense for it.

A row is `verb | English | particle | tags | places`, and its objects are indented below it. An
object with two English forms uses the second for habits: "ate an apple", but "often eats apples".

    daily, often   can be a habit          event    worth a date: last week, on Friday
    hour           fits any time of day    brief    a small act, which takes no date
    long           can last for hours      instant  has no progressive
    with           can be shared           fun      can be liked (and wanted)
    want, duty     can be wanted, needed   skill    "I can"
    favor, stop    "please", "don't"       may      "may I?"
    young          not said of parents     mishap   not done on purpose
    what, who, where                       the question word that asks for the object
"""

from dataclasses import dataclass

TABLE = """
가다 | go | 에 | daily with want duty where event young |
    학교=to school, 도서관=to the library
가다 | go | 에 | want duty may stop where |
    집=home
가다 | go | 에 | daily duty where event |
    회사=to work
가다 | go | 에 | often with fun where event |
    공원=to the park, 카페=to a cafe, 시장=to the market, 바다=to the beach, 산=to the mountains
    영화관=to the movies, 서점=to the bookstore, 백화점=to the department store
    식당=to a restaurant, 수영장=to the pool
가다 | go | 에 | often with duty where event |
    은행=to the bank, 병원=to the hospital, 우체국=to the post office, 가게=to the store
    공항=to the airport, 약국=to the pharmacy
가다 | go | 에 | often with want where event trip |
    서울=to Seoul, 부산=to Busan, 한국=to Korea, 미국=to America, 일본=to Japan, 중국=to China
가다 | go | 에 | brief want may |
    화장실=to the bathroom
가다 | go | | bare want duty stop may |
오다 | come | 에 | often event |
    집=home, 학교=to school, 한국=to Korea, 서울=to Seoul, 여기=here
도착하다 | arrive | 에 | once hour instant |
    공항=at the airport, 호텔=at the hotel, 역=at the station, 서울=in Seoul
먹다 | eat | 을 | daily hour with want what may | 집
    빵=bread, 사과=an apple/apples, 바나나=a banana/bananas, 과일=fruit, 계란=an egg/eggs
    김치=kimchi, 채소=vegetables, 딸기=strawberries
먹다 | eat | 을 | often with want what | 집 식당
    비빔밥=bibimbap, 불고기=bulgogi, 라면=ramen, 피자=pizza, 고기=meat, 생선=fish, 김밥=gimbap
    치킨=fried chicken, 한국 음식=Korean food
먹다 | eat | 을 | often want stop may what | 집 카페
    케이크=cake, 아이스크림=ice cream, 초콜릿=chocolate
먹다 | eat | 을 | daily with duty | 집 식당 학교 회사
    아침=breakfast, 점심=lunch, 저녁=dinner, 밥=
먹다 | take | 을 | daily hour duty instant |
    약=medicine
마시다 | drink | 을 | daily hour with want what may | 집 카페 회사
    커피=coffee, 녹차=green tea, 주스=juice
마시다 | drink | 을 | daily hour want duty what |
    물=water, 우유=milk
마시다 | drink | 을 | often with want stop what | 집 식당
    맥주=beer, 와인=wine, 콜라=cola
읽다 | read | 을 | daily hour long fun what | 집 도서관 카페 방
    책=a book/books, 신문=the newspaper, 소설=a novel/novels, 잡지=a magazine/magazines
보다 | watch | 을 | often hour long with fun what may | 집 방 거실
    영화=a movie/movies, 텔레비전=TV, 드라마=a drama/dramas, 뉴스=the news
보다 | take | 을 | once event duty young | 학교
    시험=an exam
듣다 | listen to | 을 | daily hour long fun what | 집 방 버스
    음악=music, 라디오=the radio, 한국 노래=Korean songs
쓰다 | write | 을 | often hour duty what | 집 방 카페
    편지=a letter/letters, 이메일=an email/emails, 보고서=a report/reports
사다 | buy | 을 | once event want duty what | 백화점 시장
    가방=a bag, 옷=clothes, 신발=shoes, 모자=a hat, 선물=a present, 우산=an umbrella, 시계=a watch
사다 | buy | 을 | often duty favor what | 시장 가게
    과일=fruit, 우유=milk, 빵=bread, 꽃=flowers, 고기=meat, 사과=apples
사다 | buy | 을 | once event want |
    책=a book, 컴퓨터=a computer, 휴대폰=a phone, 표=a ticket, 자전거=a bicycle
팔다 | sell | 을 | once event want stop |
    자동차=~ car, 집=~ house, 자전거=~ bicycle
만들다 | make | 을 | often event with fun skill favor what | 집 부엌
    케이크=a cake/cakes, 김밥=gimbap, 불고기=bulgogi, 빵=bread, 샌드위치=a sandwich/sandwiches
만나다 | meet | 을 | often event want who instant young | 카페 학교 공원 역
    친구=a friend/friends, 선생님=the teacher, 지호=Jiho
기다리다 | wait for | 을 | bare long duty | 역 공항
    친구=a friend, 버스=the bus, 택시=a taxi
기다리다 | wait | | brief long favor duty | 여기 밖
돕다 | help | 을 | often want duty who young |
    친구=a friend/friends, 할머니=~ grandmother, 할아버지=~ grandfather
공부하다 | study | 을 | daily hour long with want duty what young | 집 학교 도서관 카페
    한국어=Korean, 영어=English, 수학=math, 역사=history
공부하다 | study | | daily hour long with duty young | 집 학교 도서관 카페
배우다 | learn | 을 | course want what | 학교
    한국어=Korean, 영어=English, 중국어=Chinese, 일본어=Japanese, 태권도=taekwondo
가르치다 | teach | 을 | course want skill what | 학교
    한국어=Korean, 영어=English, 수학=math, 음악=music, 과학=science
하다 | do | 을 | daily hour long duty young | 집 도서관 방
    숙제=~ homework
하다 | do | 을 | often hour duty favor |
    설거지=the dishes, 빨래=the laundry
하다 | play | 을 | often event long with fun skill young | 학교 공원
    축구=soccer, 농구=basketball, 야구=baseball
하다 | play | 을 | daily hour long with fun stop may young | 집 방
    게임=a game/games
치다 | play | 을 | daily hour long fun skill | 집 학교
    피아노=the piano, 기타=the guitar
일하다 | work | | daily event long want duty | 집 은행 병원 서울 식당
운동하다 | exercise | | daily hour long with fun duty | 집 공원
요리하다 | cook | | daily with fun | 집 부엌
청소하다 | clean | 을 | daily hour duty favor |
    방=~ room, 집=the house, 부엌=the kitchen, 거실=the living room
산책하다 | take a walk | | daily hour with want | 공원
수영하다 | swim | | often event with fun skill | 바다 수영장
여행하다 | travel | | often with fun trip |
운전하다 | drive | | daily long skill duty stop |
샤워하다 | take a shower | | daily hour want duty |
전화하다 | call | 에게 | often hour want duty who instant |
    친구=a friend/friends, 지호=Jiho
자다 | take | 을 | often want may | 방 거실
    낮잠=a nap
자다 | sleep | | bare long want duty | 방 호텔 거실
자다 | go to bed | | daily want duty instant |
    일찍=early
일어나다 | get up | | daily duty instant |
    일찍=early
일어나다 | get up | | often want instant |
    늦게=late
쉬다 | rest | | bare long want duty may | 집 방 호텔
놀다 | play | | bare long with want young | 밖 공원
걷다 | walk | | daily hour long with fun | 공원
달리다 | run | | daily hour fun | 공원
부르다 | sing | 을 | often with fun favor | 방
    노래=a song/songs
추다 | dance | 을 | often with fun | 방
    춤=
그리다 | draw | 을 | often long fun favor | 집 공원
    그림=a picture/pictures
찍다 | take | 을 | often with fun favor stop may | 공원 여기
    사진=a photo/photos
타다 | take | 을 | often duty instant |
    버스=the bus, 지하철=the subway, 택시=a taxi, 기차=the train
타다 | ride | 을 | daily long with fun skill | 공원
    자전거=a bicycle
입다 | wear | 을 | often want what instant |
    코트=a coat, 청바지=jeans, 셔츠=a shirt/shirts
열다 | open | 을 | brief favor stop may |
    문=the door, 창문=the window, 상자=the box
닫다 | close | 을 | brief favor stop may duty |
    문=the door, 창문=the window
켜다 | turn on | 을 | brief favor stop may |
    불=the light, 컴퓨터=the computer, 에어컨=the air conditioner, 텔레비전=the TV
끄다 | turn off | 을 | brief favor stop may duty |
    불=the light, 컴퓨터=the computer, 에어컨=the air conditioner, 텔레비전=the TV
씻다 | wash | 을 | brief duty want | 화장실
    손=~ hands, 과일=the fruit
닦다 | brush | 을 | daily hour duty |
    이=~ teeth
앉다 | sit | 에 | brief may stop want instant |
    의자=on the chair, 소파=on the sofa, 여기=here
보내다 | send | 을 | once favor duty what instant |
    편지=a letter, 이메일=an email, 선물=a present, 메시지=a message
빌리다 | borrow | 을 | once want may what instant |
    책=a book, 우산=an umbrella, 돈=money, 연필=a pencil
주문하다 | order | 을 | often favor want what | 식당
    피자=pizza, 커피=coffee, 샐러드=a salad, 치킨=fried chicken
찾다 | look for | 을 | brief what |
    열쇠=~ key, 지갑=~ wallet, 안경=~ glasses, 휴대폰=~ phone
잃어버리다 | lose | 을 | mishap what |
    열쇠=~ key, 지갑=~ wallet, 우산=~ umbrella, 여권=~ passport
"""

PLACE_TABLE = """
    집=at home, 학교=at school, 회사=at work, 식당=at a restaurant, 카페=at a cafe, 밖=outside
    도서관=at the library, 방=in the room, 거실=in the living room, 부엌=in the kitchen, 여기=here
    버스=on the bus, 백화점=at the department store, 시장=at the market, 가게=at the store
    공원=in the park, 역=at the station, 공항=at the airport, 은행=at the bank, 서울=in Seoul
    병원=at the hospital, 바다=in the sea, 수영장=in the pool, 호텔=at the hotel
    화장실=in the bathroom
"""


def pairs(table: str) -> list[tuple[str, str]]:
    """Read `Korean=English` entries, separated by commas or lines."""
    entries = (entry.partition("=") for entry in table.replace("\n", ",").split(","))
    return [(ko.strip(), en.strip()) for ko, _, en in entries if ko.strip()]


@dataclass(frozen=True)
class Activity:
    ko: str
    en: str
    habit: str
    noun: str
    verb: tuple[str, str]
    tags: frozenset[str]
    places: tuple[str, ...]

    def has(self, tags: str) -> bool:
        return not self.tags.isdisjoint(tags.split())


def _read(table: str) -> list[Activity]:
    found = []
    for row in table.strip().replace("\n    ", ",").splitlines():
        head, _, objects = row.partition(",")
        ko, en, particle, tags, places = (cell.strip() for cell in head.split("|"))
        particle = "(을)" if particle == "을" else particle
        for noun, gloss in pairs(objects) or [("", "")]:
            once, _, habit = gloss.partition("/")
            found.append(
                Activity(
                    f"{noun}{particle} {ko}".strip(),
                    f"{en} {once}".strip(),
                    f"{en} {habit or once}".strip(),
                    noun,
                    (ko, en),
                    frozenset(tags.split()),
                    tuple(places.split()),
                )
            )
    return found


ACTIVITIES = _read(TABLE)
PLACES = dict(pairs(PLACE_TABLE))
