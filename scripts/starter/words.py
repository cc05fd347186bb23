"""People, things, qualities and times."""

from activities import pairs

YOUNG = pairs("""
    그=he, 그녀=she, 민수=Minsu, 수진=Sujin, 친구=my friend, 남동생=my younger brother
    여동생=my younger sister, 형=my older brother, 누나=my older sister, 언니=my older sister
    오빠=my older brother
""")
PARENTS = pairs("엄마=my mom, 아빠=my dad")
COMPANIONS = pairs("친구=a friend, 가족=~ family, 엄마=~ mom, 지호=Jiho, 친구들=~ friends")
NAMES = pairs("민수=Minsu, 수진=Sujin, 지호=Jiho")
STUDENTS = pairs("학생=a student, 대학생=a college student")
ROLES = pairs("""
    선생님=a teacher, 의사=a doctor, 간호사=a nurse, 회사원=an office worker, 요리사=a cook
    가수=a singer, 배우=an actor, 경찰관=a police officer, 작가=a writer, 변호사=a lawyer
""")
NATIONALITIES = pairs("한국 사람=Korean, 미국 사람=American, 일본 사람=Japanese, 중국 사람=Chinese")
HOMES = pairs("""
    서울=Seoul, 부산=Busan, 한국=Korea, 미국=America, 일본=Japan, 중국=China, 캐나다=Canada
""")
LANGUAGES = pairs("한국어=Korean, 영어=English, 일본어=Japanese, 중국어=Chinese")
FOODS = pairs("""
    커피=coffee, 녹차=green tea, 우유=milk, 주스=juice, 맥주=beer, 빵=bread, 김치=kimchi
    비빔밥=bibimbap, 불고기=bulgogi, 라면=ramen, 피자=pizza, 김밥=gimbap, 고기=meat, 과일=fruit
    케이크=cake, 아이스크림=ice cream, 초콜릿=chocolate
""")
LIKES = FOODS + pairs("""
    커피=coffee, 음악=music, 책=books, 영화=movies, 고양이=cats, 강아지=puppies, 개=dogs, 꽃=flowers
    봄=spring, 여름=summer, 가을=fall, 겨울=winter, 축구=soccer, 야구=baseball, 사과=apples
    한국=Korea, 한국 음식=Korean food, 학교=school, 비=rain, 여행=traveling, 수학=math
""")
LOVED = pairs("가족=~ family, 한국=Korea, 엄마=~ mom, 음악=music, 지호=Jiho")
KNOWN = pairs("답=the answer, 주소=the address, 길=the way, 이 노래=this song, 지호=Jiho")
THINGS = pairs("""
    책=book, 가방=bag, 우산=umbrella, 휴대폰=phone, 지갑=wallet, 열쇠=key, 연필=pencil, 펜=pen
    모자=hat, 시계=watch, 컵=cup, 공책=notebook, 카메라=camera, 컴퓨터=computer
""")
NEEDS = pairs("""
    시간=time, 돈=money, 물=water, 우산=an umbrella, 펜=a pen, 자동차=a car, 표=a ticket
    컴퓨터=a computer, 자전거=a bicycle, 여권=a passport, 지도=a map
""")
OWNED = NEEDS + pairs("책=a book, 친구=friends, 시간=time, 돈=money")
OWNED += 3 * pairs("""
    고양이=a cat, 개=a dog, 질문=a question, 남자 친구=a boyfriend, 여자 친구=a girlfriend
    문제=a problem
""")
PLANS = pairs("수업=class, 시험=an exam, 회의=a meeting, 약속=plans, 시간=time, 숙제=homework")
ORDERS = pairs("물=some water, 이거=this, 표=a ticket")
FURNITURE = pairs("책상=the desk, 의자=the chair, 침대=the bed, 탁자=the table, 소파=the sofa")
POSITIONS = pairs("위=on, 아래=under, 옆=next to, 뒤=behind")
SIDES = pairs("앞=in front of, 옆=next to, 뒤=behind, 근처=near")
BUILDINGS = pairs("""
    은행=bank, 병원=hospital, 약국=pharmacy, 학교=school, 도서관=library, 식당=restaurant
    카페=cafe, 호텔=hotel, 우체국=post office, 편의점=convenience store, 공원=park, 역=station
""")
BODY = pairs("머리=head, 배=stomach, 다리=leg, 목=throat, 허리=back, 팔=arm, 발=foot")
TRANSPORT = pairs("버스=bus, 지하철=subway, 택시=taxi, 자전거=bicycle")
FEELINGS = pairs("""
    배고프다=hungry, 배가 고프다=hungry, 피곤하다=tired, 바쁘다=busy, 행복하다=happy, 슬프다=sad
    졸리다=sleepy, 목마르다=thirsty, 심심하다=bored, 아프다=sick, 외롭다=lonely, 배부르다=full
""")
CHARACTER = pairs("""
    친절하다=kind, 똑똑하다=smart, 키가 크다=tall, 바쁘다=busy, 건강하다=healthy, 조용하다=quiet
""")
WEATHER = pairs(
    "좋다=nice, 나쁘다=bad, 춥다=cold, 덥다=hot, 따뜻하다=warm, 흐리다=cloudy, 맑다=clear"
)
SKIES = pairs("비가 오다=rain, 눈이 오다=snow")
DEGREES = pairs("아주=very, 정말=really, 너무=so, 조금=a little")

# Nouns, their good points and their bad points.
QUALITY_TABLE = """
    가방=bag, 우산=umbrella, 카메라=camera | 싸다=cheap, 가볍다=light, 좋다=good
        | 비싸다=expensive, 무겁다=heavy;
    옷=outfit, 모자=hat, 코트=coat, 셔츠=shirt | 예쁘다=pretty, 싸다=cheap
        | 비싸다=expensive, 작다=small, 크다=big;
    책=book, 영화=movie, 소설=novel | 재미있다=interesting, 유명하다=famous
        | 길다=long, 어렵다=difficult, 슬프다=sad;
    음식=food, 김치=kimchi, 라면=ramen, 찌개=stew | 맛있다=delicious | 맵다=spicy, 짜다=salty;
    커피=coffee, 피자=pizza, 수프=soup | 맛있다=delicious, 싸다=cheap
        | 뜨겁다=hot, 비싸다=expensive;
    사과=apple, 케이크=cake, 수박=watermelon | 맛있다=delicious, 달다=sweet | 비싸다=expensive;
    방=room, 집=house, 호텔=hotel | 깨끗하다=clean, 조용하다=quiet, 넓다=spacious
        | 작다=small, 더럽다=dirty, 시끄럽다=noisy;
    학교=school, 공원=park, 식당=restaurant | 크다=big, 가깝다=close, 유명하다=famous
        | 멀다=far away;
    고양이=cat, 강아지=puppy | 귀엽다=cute, 똑똑하다=smart | 시끄럽다=noisy;
    자동차=car, 컴퓨터=computer | 빠르다=fast, 싸다=cheap | 느리다=slow, 비싸다=expensive;
    시험=exam, 숙제=homework, 수업=class | 쉽다=easy, 중요하다=important | 어렵다=difficult;
    도시=city, 섬=island | 아름답다=beautiful, 유명하다=famous | 작다=small
"""
QUALITIES = [tuple(map(pairs, row.split("|"))) for row in QUALITY_TABLE.split(";")]
CLASHES = pairs("""
    cheap=expensive, light=heavy, clean=dirty, quiet=noisy, spacious=small, fast=slow
    easy=difficult, easy=important, important=easy, important=difficult, close=far away, cute=smart
    cheap=hot
""")

DAYS = pairs("""
    월요일=Monday, 화요일=Tuesday, 수요일=Wednesday, 목요일=Thursday, 금요일=Friday
    토요일=Saturday, 일요일=Sunday
""")
NUMBERS = pairs("""
    한=one, 두=two, 세=three, 네=four, 다섯=five, 여섯=six, 일곱=seven, 여덟=eight, 아홉=nine
    열=ten, 열한=eleven, 열두=twelve
""")
AGES = pairs("스무=twenty, 서른=thirty, 마흔=forty")
PRICES = pairs("""
    천=one thousand, 이천=two thousand, 삼천=three thousand, 오천=five thousand, 만=ten thousand
    이만=twenty thousand, 삼만=thirty thousand
""")

# The times that go with each tense, by activity tag.
TIMES = {
    "past": {
        "daily often once bare mishap": pairs("어제=yesterday, 오늘=today"),
        "event": pairs("지난주에=last week, 지난 주말에=last weekend"),
        "hour": pairs("오늘 아침에=this morning, 어젯밤에=last night"),
        "brief": pairs("아까=earlier, 조금 전에=a moment ago"),
        "trip course": pairs("작년에=last year, 지난달에=last month"),
    },
    "future": {
        "daily often once bare": pairs("내일=tomorrow, 오늘=today"),
        "event": pairs("다음 주에=next week, 이번 주말에=this weekend"),
        "hour": pairs(
            "오늘 밤에=tonight, 내일 아침에=tomorrow morning, 오늘 오후에=this afternoon"
        ),
        "brief": pairs("나중에=later"),
        "trip course": pairs("내년에=next year, 다음 달에=next month"),
    },
}
