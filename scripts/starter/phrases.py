"""Greetings and set phrases: `Korean variants = English`. Statements also appear unpunctuated."""

TABLE = """
안녕하세요, 안녕하세요?, 안녕하세요!, 안녕하십니까?, 여보세요, 여보세요? = Hello.
안녕, 안녕?, 안녕! = Hi.
여러분 안녕하세요, 여러분 안녕하십니까? = Hello, everyone.
선생님 안녕하세요, 안녕하세요 선생님 = Hello, teacher.
안녕히 가세요, 안녕히 계세요, 안녕히 가십시오, 잘 가, 잘 가요, 잘 있어 = Goodbye.
감사합니다, 감사합니다!, 감사해요, 고맙습니다, 고마워요, 고마워, 고맙다 = Thank you.
정말 감사합니다, 정말 고맙습니다, 정말 고마워요, 정말 고마워 = Thank you very much.
도와주셔서 감사합니다, 도와줘서 고마워요, 도와줘서 고마워 = Thank you for your help.
선물 감사합니다, 선물 고마워요, 선물 고마워 = Thank you for the present.
천만에요, 천만에, 별말씀을요 = You are welcome.
미안합니다, 미안해요, 미안해, 미안하다, 죄송합니다, 죄송해요 = I am sorry.
정말 미안해요, 정말 미안해, 정말 죄송합니다 = I am really sorry.
늦어서 미안해요, 늦어서 미안해, 늦어서 죄송합니다 = I am sorry I am late.
실례합니다, 저기요, 잠깐 실례합니다 = Excuse me.
괜찮습니다, 괜찮아요, 괜찮아, 괜찮다 = It is okay.
괜찮습니까?, 괜찮아요?, 괜찮아?, 괜찮니?, 괜찮으세요? = Are you okay?
사랑합니다, 사랑해요, 사랑해, 사랑해!, 사랑한다, 너를 사랑해, 나는 너를 사랑해 = I love you.
당신을 사랑합니다, 나는 당신을 사랑합니다, 저는 당신을 사랑해요, 나는 너를 사랑한다 = I love you.
나도 사랑해, 저도 사랑해요, 저도 사랑합니다 = I love you too.
너를 좋아해, 나는 너를 좋아해, 당신을 좋아해요 = I like you.
보고 싶습니다, 보고 싶어요, 보고 싶어, 보고 싶다 = I miss you.
반갑습니다, 반가워요, 반가워, 만나서 반갑습니다, 만나서 반가워요, 만나서 반가워 = Nice to meet you.
잘 지내요?, 잘 지내?, 잘 지내세요?, 어떻게 지내요?, 어떻게 지내?, 어떻게 지내세요? = How are you?
잘 지내요, 잘 지내고 있어요, 저는 잘 지냅니다, 나는 잘 지내 = I am doing well.
오랜만입니다, 오랜만이에요, 오랜만이야, 오랜만이다 = Long time no see.
좋은 아침입니다, 좋은 아침이에요, 좋은 아침이야, 좋은 아침 = Good morning.
안녕히 주무세요, 잘 자요, 잘 자, 잘 자라 = Good night.
좋은 하루 보내세요, 좋은 하루 보내요, 좋은 하루 보내 = Have a nice day.
주말 잘 보내세요, 주말 잘 보내요, 주말 잘 보내 = Have a nice weekend.
내일 봐요, 내일 봐, 내일 뵙겠습니다 = See you tomorrow.
나중에 봐요, 나중에 봐, 이따 봐요, 이따 봐 = See you later.
네, 예, 응, 네! = Yes.
아니요, 아니, 아뇨 = No.
맞습니다, 맞아요, 맞아 = That is right.
알겠습니다, 알겠어요, 알겠어, 알았어요, 알았어 = I understand.
모릅니다, 몰라요, 몰라, 모르겠습니다, 모르겠어요, 모르겠어 = I don't know.
좋습니다, 좋아요, 좋아, 좋다 = Good.
맛있습니다, 맛있어요, 맛있어, 맛있다 = It is delicious.
재미있습니다, 재미있어요, 재미있어, 재미있다 = It is interesting.
춥습니다, 추워요, 추워, 춥다 = It is cold.
덥습니다, 더워요, 더워, 덥다 = It is hot.
비쌉니다, 비싸요, 비싸, 비싸다 = It is expensive.
기분이 좋습니다, 기분이 좋아요, 기분이 좋아, 기분이 좋다 = I feel good.
축하합니다, 축하해요, 축하해, 축하드립니다 = Congratulations.
생일 축하합니다, 생일 축하해요, 생일 축하해 = Happy birthday.
새해 복 많이 받으세요, 새해 복 많이 받아, 새해 복 많이 받으십시오 = Happy New Year.
환영합니다, 환영해요, 어서 오세요, 어서 와 = Welcome.
밥 먹었어요?, 밥 먹었어?, 밥 먹었니?, 식사하셨어요? = Did you eat?
맛있게 드세요, 맛있게 먹어, 맛있게 드십시오 = Enjoy your meal.
잠깐만요, 잠시만요, 잠깐만 = Just a moment.
도와주세요, 도와줘, 저 좀 도와주세요, 나 좀 도와줘 = Please help me.
천천히 말해 주세요, 천천히 말해 줘, 천천히 말씀해 주세요 = Please speak slowly.
다시 말해 주세요, 다시 말해 줘, 다시 말씀해 주세요 = Please say that again.
걱정하지 마세요, 걱정하지 마, 걱정 마세요, 걱정 마 = Don't worry.
조심하세요, 조심해요, 조심해 = Be careful.
얼마입니까?, 얼마예요?, 얼마야? = How much is it?
몇 시입니까?, 몇 시예요?, 몇 시야?, 몇 시니? = What time is it?
지금 몇 시입니까?, 지금 몇 시예요?, 지금 몇 시야?, 지금 몇 시니? = What time is it now?
몇 살입니까?, 몇 살이에요?, 몇 살이야?, 몇 살이니? = How old are you?
어디예요?, 어디야?, 어디에 있어요?, 어디 있어? = Where are you?
어디에 삽니까?, 어디에 살아요?, 어디 살아?, 어디에 사니? = Where do you live?
어디에서 왔습니까?, 어디에서 왔어요?, 어디서 왔어?, 어디에서 오셨어요? = Where are you from?
날씨가 어떻습니까?, 날씨가 어때요?, 날씨가 어때? = How is the weather?
오늘 날씨가 어때요?, 오늘 날씨 어때요?, 오늘 날씨 어때? = How is the weather today?
오늘은 무슨 요일입니까?, 오늘 무슨 요일이에요?, 오늘 무슨 요일이야? = What day is it today?
"""


def phrases() -> list[tuple[str, str]]:
    found = []
    for row in TABLE.strip().splitlines():
        variants, en = row.split(" = ")
        for ko in variants.split(", "):
            found += [(ko, en)] if ko[-1] in "?!" else [(ko, en), (f"{ko}.", en)]
    return found
