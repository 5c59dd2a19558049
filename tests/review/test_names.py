import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.keys import name_key, number_stem, order_key, same_number
from bot.review.items import SAME_ITEM, is_fee, likeness
from bot.review.vendors import resembling


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Charminar Print & Pack", "M/s. CHARMINAR PRINT AND PACK PVT. LTD."),
        ("A.B.C. Industrial Supplies (P) Ltd", "abc industrial supplies"),
        ("Müller GmbH & Co. KG", "Muller"),
        ("Brisa Limpieza, S.L.", "Brisa  Limpieza"),
        ("The O'Neill Company, Inc.", "ONeill"),
        ("Nordlys A/S", "Nordlys"),
        ("Sun-Rise Logistics", "Sunrise Logistics"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(("one", "other"), [("Unit 1 23", "Unit 12 3"), ("राम", "रीमा"), ("Co", "Ltd"), ("!!", "??")])
def test_different_names_do_not(one, other):
    assert name_key(one) != name_key(other)


KNOWN = {name: name for name in ["Sunrise Logistics", "Unit 12", "Depot A", "Kestrel Paper", "ABC", "Alder Office Ltd"]}


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("Sunrise Logistcs", "Sunrise Logistics"),
        ("Sunrise Lоgistics", "Sunrise Logistics"),
        ("5unrise Log1stics", "Sunrise Logistics"),
        ("Sunrise Logistics India", "Sunrise Logistics"),
        ("Kestrel Paper Mills", "Kestrel Paper"),
        ("Kestrel Papre", "Kestrel Paper"),
        ("Office Alder", "Alder Office Ltd"),
        ("Unit 13", None),
        ("Depot B", None),
        ("ABD", None),
        ("Sunrise Bakery", None),
        ("Deccan Logistics", None),
    ],
)
def test_a_name_resembles_only_one_that_it_could_be_mistaken_for(name, known):
    assert resembling(name, KNOWN) == known


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("INV-0042", "inv 42"),
        ("#42", "Invoice No. 42"),
        ("SL-04412", "sl04412"),
        ("308802", "30-8802"),
        ("NF/26/0042", "NF/26/42"),
        ("WH295", "00WH295"),
    ],
)
def test_spellings_of_one_number_are_the_same_and_share_a_stem(one, other):
    assert same_number(one, other)
    assert number_stem(one) == number_stem(other)


@pytest.mark.parametrize("suffix", ["-R", "A", " REV 2", "/2", " (1)", " copy"])
def test_a_suffix_makes_another_number_with_the_same_stem(suffix):
    assert not same_number("NF/26/0671", f"NF/26/0671{suffix}")
    assert number_stem("NF/26/0671") == number_stem(f"NF/26/0671{suffix}")


@settings(derandomize=True, max_examples=200)
@given(st.from_regex(r"[A-Z]{0,3}[0-9]{2,8}[A-Z]?", fullmatch=True), st.integers(0, 9), st.sampled_from("-/ ."))
def test_a_separator_anywhere_leaves_a_number_the_same(number, at, separator):
    assert same_number(number, f"#{number[:at]}{separator}{number[at:]}".lower())


def test_an_order_is_found_with_or_without_its_label():
    assert order_key("PO-4188") == order_key("P.O. #4188") == order_key("4188") != order_key("PO-4189")


@pytest.mark.parametrize(
    ("ordered", "billed"),
    [
        ("Hex bolts M10", "BOLT, HEX, M-10 (HSN 7318)"),
        ("Copier paper A4", "A4 Copier Paper 75gsm, 500 sheets"),
        ("Floor cleaner 5 l", "Floor Cleaner - 5 Litres"),
        ("Corrugated cartons", "Corr. ctns"),
        ("Cable 2.5 sq mm", "Cable 2,5mm2"),
        ("Hydraulic oil", "Hydrualic Oil"),
        ("AA batteries", "Battery AA"),
    ],
)
def test_an_item_is_known_as_suppliers_write_it(ordered, billed):
    assert likeness(ordered, billed) >= SAME_ITEM


@pytest.mark.parametrize(
    ("ordered", "billed"),
    [
        ("Hex bolts M10", "Hex bolts M12"),
        ("Copier paper A4", "Copier paper A3"),
        ("Steel pipe 20 mm", "Copper pipe 20 mm"),
        ("Safety gloves", "Safety goggles"),
        ("Cable 2.5 sq mm", "Cable 25 sq mm"),
        ("Printer", "Print"),
        ("Pens", "Pencils"),
        ("Industrial motor", "Industrial Motor Oil 5 l"),
    ],
)
def test_another_size_or_thing_is_another_item(ordered, billed):
    assert likeness(ordered, billed) < SAME_ITEM


def test_a_charge_is_told_from_goods_that_sound_like_one():
    assert all(map(is_fee, ["Freight", "Packing & forwarding", "Express delivery to Pune", "Fuel surcharge 4%"]))
    assert not any(map(is_fee, ["Packing tape", "Fuel filter", "Shipping labels", "Consulting fee"]))
