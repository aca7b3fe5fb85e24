"""What personal data looks like: by its values alone, or by its header and its values together.

Headers are known in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and the
Nordic languages. They are compared in snake case, without accents.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from relctx_files.tables import snake_case
from relctx_studies.grouping.participants import PEOPLE


class Doubt(Enum):
    """What the rest of the table must show before a column of some kind counts as personal."""

    NONE = auto()
    NAME = auto()
    """It may name a page or a system, and not a person."""
    PLACE = auto()
    """It may be the study's site, and not a person's home."""


class Kind(NamedTuple):
    """A kind of personal data. One of a column's headers must fit, and half of its values."""

    header: str
    """A pattern that is searched for in each of the header's `_forms`."""
    value: str
    """A pattern for a whole value."""
    doubt: Doubt = Doubt.NONE

    def fits(self, value: str) -> bool:
        return re.fullmatch(self.value, value[:_LONGEST_VALUE]) is not None


def _words(text: str) -> str:
    """A pattern for any of the words, which may be patterns themselves."""
    return f"(?:{'|'.join(text.split())})"


def _only(text: str) -> str:
    """A pattern for a header that is one of the words."""
    return f"^{_words(text)}$"


def _among(text: str) -> str:
    """A pattern for a header that has one of the words."""
    return f"(?:^|_){_words(text)}(?:_|$)"


_FILLER = _words(r"""
    \d+ q\d+ what whats s is are was please enter type provide give the a of and or optional
    joined answer input data info meta metadata fields? demographics? demo profile current line
    home work private personal primary postal mailing billing shipping remote geo full complete
    client member parent display legal preferred consent emergency
    wie lautet ist bitte geben sie ein an des der und vollstandiger
    quel quelle est du de d l la le et complet cual es del y completo qual il e di do wat van en
""")
_PERSON = _words(
    " ".join(person for person in PEOPLE if person != "subject")
    + """ your my recipient contact customer patient volunteer employee
    teacher experimenter interviewer interviewee grader contributor child guardian
    ihre?n? deine?n? teilnehmer(?:in)? proband(?:in)? vp nutzer benutzer
    votre ton etudiante? utilisateur su tu participante estudiante alumno usuario suo tuo
    partecipante studente utente seu aluno uw je deelnemer uczestnika ditt dit deltagare"""
)
_NAME = "name nom nombre nome naam namn navn nimi"

_NOBODY = _words("""
    gpt llama gemini gemma mistral mixtral qwen deepseek sonnet haiku opus claude(?=.?\\d) llm model
    human nist crowd expert gold baseline control group time anonymous
""")
_ANYBODY = _words(" ".join(PEOPLE))
_LETTER, _CAPITAL = r"[^\W\d_]", r"[^\W\d_a-z]"
_NO_NAME = rf"(?i:(?:.*[\W_])?{_NOBODY}(?!{_LETTER}).*|[a-z]{{0,3}}[-_ ]?\d+)"
"""A model, a source of judgements, or a code such as P07."""
NO_NAME = re.compile(rf"{_NO_NAME}|(?i:{_ANYBODY})[-_ ]?\d+")
_WORDS = rf"{_LETTER}[\w\u0300-\u036f .,'\u2019-]*"
_NAMES = rf"(?!(?:{NO_NAME.pattern})$){_WORDS}"
_NAME_PART = rf"(?!(?i:{_ANYBODY})\b){_CAPITAL}(?>(?:{_LETTER}|['\u2019.\u0300-\u036f-])+)\d*"
FULL_NAME = re.compile(
    rf"(?!{_NO_NAME}$)(?=.*[a-z]){_NAME_PART}(?:,?[ _](?:[a-z]{{2,3}} ){{0,2}}{_NAME_PART}){{1,3}}"
)
_SITE = _words(
    "lab laboratory labor home online remote office library campus field room (?:on)?site"
)
_PLACES = rf"(?!(?i:.*\b{_SITE}\b)){_WORDS}"
_DATES = (
    rf"\d{{1,4}}[-./ ]+(?:\d\d?|{_LETTER}{{3}}\D*)[-./ ]+\d{{1,4}}(?:\D.*)?"
    rf"|{_LETTER}{{3,}}\.? \d\d?\w*,? \d{{4}}|-?\d{{5,13}}(?:\.0)?"
)
"""The last form is a date without marks, or a count of days or seconds."""
_PHONES = r"(?!\d{4}-\d\d-\d\d|\d+\.\d\d+$|\d{7}$)'?\+?(?:[ ()./-]{0,3}\d){7,16}"
_POSTCODES = r"(?i:\d{4,5}(?:-\d{3,4}| ?[a-z]{2})?|\d{2,3}[- ]\d{2,3}|[a-z]{1,2}\d\w? ?\d\w\w)"
_DEGREES = r"[-+]?(?:1[0-7]\d|\d\d?)[.,]\d+"
_STREET = _words("stra(?:ss|ß)e str\\. gasse weg platz straat laan gatan vägen gade vej katu")

_KINDS = {
    "name": Kind(
        _among("""
            surname forename vorname nachname familienname prenom nom_famille apellidos? cognome
            sobrenome apelido voornaam achternaam imie nazwisko fornamn efternamn fornavn
            e[ft]ternavn etunimi sukunimi
        """)
        + rf"|(?:^|_)(?:person_|(?:first|last|middle|given|maiden|nick)_?){_words(_NAME)}$"
        + r"|^name_(?:first|last|middle|given)(?:_last)?$"
        + rf"|^{_words(_NAME)}_person$|^(?:{_PERSON}(?:en)?|(?:full|family|real|f|l)_?)name$",
        _NAMES,
    ),
    "full name": Kind(
        _only("""
            person(?:_id)? (?:rat|judg|annotat|label+|assess|cod|review|complet|submitt|creat)ed_by
        """),
        FULL_NAME.pattern,
    ),
    "name or account": Kind(
        _only(f"{_NAME} e_?mail login initials signature") + r"|your_(?:[a-z]+_)?name(?:_|$)",
        rf"(?!{_NO_NAME}$){_WORDS}",
        Doubt.NAME,
    ),
    "e-mail address": Kind(
        _among("e?_?mail(?:ad+res+e?)? courriel correo e_?post"), r".+(?:@|\Wat\W).+|[\da-f]{32,}"
    ),
    "IP address": Kind(
        _only("ip ip(?:v[46])?_?ad+r\\w* addr geo_?ip\\w*"), r"(?!\d\d?$|-?\d+\.\d+$).+"
    ),
    "phone number": Kind(
        r"^(?!.*(?:time|date|stamp))(?:\w+_)?"
        + _words(r"""
            (?:tele|cell|mobile)?phone tel tele[fp]h?o+n[eou]? tlf mobile? mobiel handy cell gsm
            portable movil cel+ulare? telemovel puhelin rufnummer whats_?app fax
        """)
        + r"(?:_?(?:no|nr|num|number|nummer|numero))?$|^contact(?:_n\w+)?$"
        + r"|person_(?:tele)?phone_|phone_number|telefonnummer|numero_tele",
        _PHONES,
    ),
    "date of birth": Kind(
        _among(r"""
            birth(?:da\w+)? dateofbirth dob d_o_b b_?da(?:y|te) born
            geburts\w+ geb_?datum geboren naissance nacimiento
            nascita nascimento geboortedatum urodzenia fodelsedatum fodselsdato syntymaaika
        """),
        _DATES,
    ),
    "address": Kind(
        _only("ad+res+e?\\d? anschrift direccion domicilio indirizzo morada endereco osoite"),
        rf"(?!.*://)(?=.*{_LETTER})(?=.*\s).+",
    ),
    "street": Kind(_only("street\\w* strasse\\w* rue calle straat ulica"), rf".*{_LETTER}.*"),
    "postcode": Kind(
        _among("post(?:al)?_?code zip_?code plz postleitzahl postnummer postinumero kod_pocztowy")
        + r"|^zip$|cod(?:e|igo|ice)_postale?",
        _POSTCODES,
    ),
    "short for postcode": Kind(_only("cap cp cep npa"), _POSTCODES, Doubt.PLACE),
    "place": Kind(
        _only("""
            location city town hometown birth_?place place_birth wohnort geburtsort ort stadt ville
            ciudad citta cidade woonplaats miasto
        """),
        _PLACES,
        Doubt.PLACE,
    ),
    "coordinates": Kind(
        _among("latitude? longitude? [a-z]+itudine latitud breitengrad langengrad gps")
        + "|"
        + _only("(?:location_)?(?:lat|lon|lng|long) lat_?lo?ng? geo_?location"),
        rf"[(\[]?{_DEGREES}(?:[,; ]+{_DEGREES})?[)\]]?|\d+°.+",
    ),
    "pair of coordinates": Kind(
        _only("location coord\\w* koordinaten"), rf"[(\[]?{_DEGREES}[,; ]+{_DEGREES}[)\]]?"
    ),
    "token": Kind(
        _only("""
            (?:(?:access|auth|api|survey|invitation)_)?token access_code api_key password passwort
            zugangs(?:code|schlussel) external_(?:data_)?reference
        """),
        r"(?=.*\d)(?=.*[a-zA-Z])\S{4,}|(?=.*[a-z][A-Z])\S{8,}|\d{6,}",
    ),
    "account elsewhere": Kind(
        _only("(?:twitter|instagram|facebook|skype|discord|telegram)_(?:handle|name|username)"),
        rf"@?{_NAMES}",
    ),
    "device's address": Kind("", r"(?i:[\da-f]{2}(?::[\da-f]{2}){5})"),
    "official number": Kind(
        _among(r"""
            ssn social_security passport dni nif nie cpf bsn pesel nino cpr iban personnummer
            fodselsnummer henkilotunnus matrikel\w* matric[ou]la\w* codice_fiscale securite_sociale
            \w*ausweis\w* \w*versicherungsnummer steuer_?id kontonummer bank_account credit_card
            (?:national|insurance|nhs|tax|student|employee|staff)_?(?:id|no|nr|number|nummer)
            id_card card_number numero_(?:etudiant|estudiante)
        """),
        r"(?!\d+\.\d\d+$)(?:[A-Za-z ./+-]*+\d){5}[\w ./+-]*",
    ),
    "number that shows its kind": Kind(
        "",
        r"(?=(?:\D*+\d){10,12}$)\(?0[1-9]\d{0,3}\)?[ /]\d[\d -]+|0[1-9](?:[ .]\d\d){4}"
        r"|(?:\(\d{3}\) ?|[1-9]\d\d-)\d{3}-\d{4}|\d{3}-\d\d-\d{4}",
    ),
    "address that shows its kind": Kind(
        "",
        r"\d{1,4}\w?,? (?:(?:[A-Z]\w+ ){1,3}(?:Street|Road|Avenue|Lane|St|Rd|Ave)\b|[Rr]ue ).*"
        rf"|{_CAPITAL}[\w -]{{2,30}}(?i:{_STREET}) \d{{1,3}}\w?(?:,.*)?",
    ),
}
_NO_ANSWER = re.compile(r"(?i:\W*|yes|no|ja|nein|oui|non|true|false|none|null|nan|n/?a|unknown)")
_EXAMINED = 200
"""The number of a column's distinct values from which its kind is told."""
_LONGEST_VALUE = 200

HIDDEN = "[personal]"
_ADDRESS = re.compile(
    r"(?<![\w.+%-])[\w.+%-]++@(?!\dx\.)(?>[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,})(?![\w/])"
    r"|(?<![\w+=])\+(?!\d+\.\d+\b(?!\.))[1-9](?:[ ()./-]{0,2}\d){8,14}(?!\w)"
    r"|\b(?P<iban>[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?)\b"
)
"""An e-mail address, an international phone number or an IBAN, anywhere in a text."""
_IP_ADDRESS = re.compile(
    r"(?=.*\d\d)(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.|(?::\d+)?$)){4}(?<!\.)"
    r"|(?=.*(?:::|(?::.*){7}))(?=.*\d)[\da-fA-F:]{3,39}(?:(?:\.\d+){3})?"
)
_LIKE_IP_ADDRESSES = re.compile(
    "version|host|domain|server|build|release|browser|chrome|firefox|section"
)
_ADDRESS_MARKS = [
    re.compile(mark)
    for mark in ("@", r"\+[1-9]", r"[A-Z]{2}\d\d ?\w{4}", r"\.\d++\.\d++\.", "::", r":(?:\w++:){6}")
]
"""Each address has one of these. They are quick to search for, as each starts with known text."""


def kinds_of(headers: Iterable[str], values: Sequence[str]) -> list[Kind]:
    """The personal kinds that fit a column's distinct values. An empty one goes by its headers."""
    forms = {form for header in headers for form in _forms(header)}
    named = [kind for kind in _KINDS.values() if any(re.search(kind.header, f) for f in forms)]
    if not values:
        return [kind for kind in named if kind.header]
    spread = values[:: len(values) // _EXAMINED + 1]
    answers = [value for value in spread if not _NO_ANSWER.fullmatch(value)]
    return [kind for kind in named if 2 * sum(map(kind.fits, answers)) >= len(answers) > 0]


def addresses_among(values: Sequence[str], column: str) -> list[str]:
    """The values that are an IP address, or hold an e-mail address, a phone number or an IBAN."""
    text = "\t".join(values)
    marks = [mark for mark in _ADDRESS_MARKS if mark.search(text)]
    marked = dict.fromkeys(value for mark in marks for value in filter(mark.search, values))
    may_be_ip = not _LIKE_IP_ADDRESSES.search(column)
    return [
        value
        for value in marked
        if (may_be_ip and _IP_ADDRESS.fullmatch(value)) or without_addresses(value) != value
    ]


def without_addresses(text: str) -> str:
    """Put `HIDDEN` for each e-mail address, international phone number and IBAN in a text."""
    return _ADDRESS.sub(
        lambda found: found[0] if found["iban"] and not _is_iban(found[0]) else HIDDEN, text
    )


def _is_iban(text: str) -> bool:
    """Whether the check digits are right, by ISO 13616."""
    moved = (text[4:] + text[:4]).replace(" ", "")
    return len(moved) >= 15 and int("".join(str(int(sign, 36)) for sign in moved)) % 97 == 1


def _forms(header: str) -> set[str]:
    """A header as it is, without its filler words, and then without the words for a person.

    "What is your name?" gives `what_is_your_name`, `person_name` and `name`.
    """
    plain = unicodedata.normalize("NFKD", snake_case(header).casefold().replace("ø", "o"))
    words = plain.encode("ascii", "ignore").decode().split("_")
    meant = [
        "person" if re.fullmatch(_PERSON, word) else word
        for word in words
        if not re.fullmatch(_FILLER, word)
    ]
    return {"_".join(form) for form in (words, meant, [word for word in meant if word != "person"])}
