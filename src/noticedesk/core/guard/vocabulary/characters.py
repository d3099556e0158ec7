"""Characters that Unicode's own decomposition leaves alone, though a reader takes them for ASCII."""

# What a reader sees, and the characters that are read as it.
LOOKALIKES = {
    "A": "АΑᎪꓮ", "B": "ВΒᏴꓐ", "C": "СϹᏟꓚ", "D": "ĐÐᎠԀꓓ", "E": "ЕΕЄᎬꓰ", "F": "Ϝꓝ", "G": "ԌᏀꓖ", "H": "НΗҺĦᎻꓧ",
    "I": "ІΙӀƗꓲ", "J": "ЈͿᎫꓙ", "K": "КΚᏦꓗ", "L": "ŁᏞꓡ", "M": "МΜϺᎷꓟ", "N": "ΝŊꓠ", "O": "ОΟØՕꓳ", "P": "РΡᏢꓑ",
    "Q": "Ԛ", "R": "ᏒᎡꓣ", "S": "ЅՏᏚꓢ", "T": "ТΤŦᎢꓔ", "U": "Սꓴ", "V": "ѴᏙꓦ", "W": "ԜᎳꓪ", "X": "ХΧꓫ",
    "Y": "УΥҮꓬ", "Z": "ΖᏃꓜ",
    "a": "аαɑᴀ", "b": "вβьʙƀ", "c": "сϲςᴄ", "d": "ԁđðᴅ", "e": "еεєəᴇ", "f": "ƒꜰ", "g": "ɡɢց", "h": "һнħհʜ",
    "i": "іιıɩɨɪ", "j": "јϳȷᴊ", "k": "кκĸᴋ", "l": "łӏǀʟ", "m": "мᴍ", "n": "пηŋոɴ", "o": "оοσøօᴏ", "p": "рρᴘ",
    "q": "ԛզ", "r": "гʀ", "s": "ѕꜱ", "t": "тτŧᴛ", "u": "υμսᴜ", "v": "νѵᴠ", "w": "ԝѡωᴡ", "x": "хχ×",
    "y": "уγүʏ", "z": "ᴢ",
    "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "SS": "ẞ", "ss": "ß", "Th": "Þ", "th": "þ",
    "'": "‘’‚‛′ʹʻʼʽˈ`´ꞌ", '"': "“”„‟″", "-": "−⁃˗", ".": "。｡", "/": "⁄∕⧸", ":": "∶꞉", "*": "•●∙◦▪·・∗",
    "\n": "\v\f\x85\u2028\u2029", " ": "\t\r\u2800™℠®©",
}  # fmt: skip

# Letters by category, but drawn as nothing.
FILLERS = "\u115f\u1160\u3164\uffa0"

# How German and Nordic names are typed on a keyboard without their letters.
SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}

# Digits and signs typed for letters. A "1" may be either of two, so there are two readings.
STAND_INS = "0134578@$|"
STAND_IN_READINGS = ("oleastbasl", "oieastbasi")
