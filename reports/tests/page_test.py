"""Opens report.html in Chromium, and uses it as a reader would."""

import shutil
import unittest
from pathlib import Path
from typing import Any

import results
from browser import Browser

HOSTILE = "<img src=x onerror=alert(1)>\"'&</script></style></title></svg>{{>style}}\\\"; } body { display: none }"


def spoiled(value: Any, name: str = "") -> Any:
    """Every free text becomes hostile."""
    if isinstance(value, dict):
        return {key: spoiled(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [spoiled(item) for item in value]
    is_free = name not in ("verdict", "severity", "style", "kind", "symptom")
    return HOSTILE if isinstance(value, str) and is_free else value


class PageTest(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser(results.SCRATCH / "profile")
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.complaints(), [])

    def show(self, folder: Path) -> None:
        """Away from its folder, since it has to stand alone."""
        self.browser.open(Path(shutil.copy(folder / "report.html", results.SCRATCH / f"{folder.name}.html")))

    def first_screen(self) -> str:
        return str(self.browser.value(
            "[...document.querySelectorAll('header :is(h1, dd, p, strong, td, th)')]"
            ".filter((e) => e.checkVisibility() && e.getBoundingClientRect().bottom <= innerHeight)"
            ".map((e) => e.textContent).join('\\n')"))

    def test_first_screen_says_what_matters(self) -> None:
        result = results.load(results.failing())
        self.show(results.failing())
        for words in (result["device"]["model"], result["device"]["firmware"], result["suite"]["digest"], "FAIL",
                      "SACK-12", "requirements were exercised", "Simulated device", "Partial run"):
            self.assertIn(words, self.first_screen())
        self.assertIn("Simulated device", self.browser.value("document.title"))

    def test_first_screen_leads_with_the_causes(self) -> None:
        self.show(results.three_bugs())
        causes = results.load(results.three_bugs())["causes"]
        self.assertEqual(len(causes), 3)
        for cause in causes:
            for words in (cause["requirement"], f"frame {cause['frame']}: {cause['message']}", cause["again"]):
                self.assertIn(words, self.first_screen())

    def test_first_screen_names_the_suspects_beside_a_pass(self) -> None:
        self.show(results.sick_fabric())
        for words in ("PASS", "2 suspects", "dead path EV 0xc1141a14", "lossy path EV 0xc1091a09", "on healthy paths"):
            self.assertIn(words, self.first_screen())
        self.assertIn("Goodput over the whole capture", self.browser.visible("header figcaption"))
        self.assertEqual(len(self.browser.visible("#paths .item")), 32)

    def test_first_screen_has_each_behaviour_with_its_verdict_and_a_plot(self) -> None:
        self.show(results.behaviours())
        for name in ("Reordering", "Retransmission", "Congestion", "Failover"):
            self.assertIn(f"PASS {name}", self.first_screen())
        self.assertEqual(len(self.browser.visible(".behaviours .chart > svg")), 4)
        self.assertTrue(self.browser.value("[...document.querySelectorAll('.behaviours .chart > svg')]"
                                           ".every((plot) => plot.getBoundingClientRect().bottom <= innerHeight)"))

    def test_the_window_plot_shows_the_collapse_and_when_the_fault_began(self) -> None:
        test = next(row for row in results.load(results.behaviours())["tests"] if row["id"] == "congestion/quick-adapt")
        in_flight = [y for _, y in test["charts"][0]["series"][0]["points"]]
        self.assertLess(min(in_flight[in_flight.index(max(in_flight)):]), max(in_flight) / 10)
        self.assertIn("first NACK", [moment["label"] for moment in test["charts"][0]["moments"]])

    def test_a_search_for_a_rule_finds_every_case_that_broke_it(self) -> None:
        findings = results.load(results.three_bugs())["findings"]
        broke = {(row["test"], str(row["params"])) for row in findings if row["requirement"] == "WIRE-05"}
        self.show(results.three_bugs())
        self.browser.type_into("#tests input", "WIRE-05")
        self.assertEqual(len(self.browser.visible("#tests .broken a[href='#finding-WIRE-05']")), len(broke))

    def test_search_finds_plots_that_are_stored_compressed(self) -> None:
        result = results.load(results.behaviours())
        test = next(row for row in result["tests"] if row["id"] == "failover/plane-down")
        result["tests"] = [test | {"params": {"n": str(number)}, "verdict": "warn"} for number in range(150)]
        self.show(results.store(result))
        self.assertTrue(self.browser.visible("#measurements [data-box]"))
        self.browser.type_into("#measurements input", "share of each plane")
        self.assertEqual(self.browser.visible("#measurements output"), ["150 of 150"])

    def test_each_failure_of_a_switch_names_its_standard(self) -> None:
        self.show(results.switch())
        for words in ("PASS MRC 1.0", "FAIL SRv6 and IPv6 RFCs", "FAIL In neither standard",
                      "ROUTE-03 (In neither standard)"):
            self.assertIn(words, self.first_screen())
        for standard, rule in (("In neither standard", "ROUTE-03"), ("SRv6 and IPv6 RFCs", "ICMP-01")):
            self.browser.choose("#findings [aria-label=Standard]", standard)
            self.assertEqual([title.split()[1] for title in self.browser.visible("#findings h3")], [rule])

    def test_a_cell_leads_to_its_finding_or_its_reading_and_to_its_captures(self) -> None:
        self.show(results.interop())
        self.assertTrue(self.browser.visible("#pair-0-1 a[href='#reading-bitmap-order']"))
        self.assertIn("Neither side is at fault", self.browser.visible("#pair-0-1")[0])
        self.assertIn("Neither side is at fault for that", self.browser.visible("#pair-1-2")[0])
        self.assertIn("A, C take “lsb-first”; B takes “msb-first”", self.first_screen())
        for pair, test in (("0-2", "A-to-C/"), ("1-2", "reference-to-C/")):
            self.browser.click(f"#pair-{pair} a[href^='#breach-']")
            self.assertIn(test, self.browser.visible(".finding:target .words")[0])
        for cell in results.load(results.interop())["interop"]["cells"]:
            chips = f"#pair-{cell['requester']}-{cell['responder']} .chip"
            links = self.browser.value(f"[...document.querySelectorAll('{chips}')]"
                                       ".map((link) => link.getAttribute('href'))")
            self.assertEqual({(results.interop() / link).is_file() for link in links}, {True})

    def test_the_filter_still_holds_after_back(self) -> None:
        self.show(results.failing())
        self.browser.type_into("#tests input", "follow-up-sack")
        self.show(results.selftest())
        self.browser.go_back()
        self.browser.wait_for("#tests.filtered")
        self.assertEqual(self.browser.visible("#tests .item b:first-child:not(.broken)"), ["reordering/follow-up-sack"])

    def test_a_link_brings_back_a_finding_that_a_filter_hides(self) -> None:
        self.show(results.failing())
        for _ in range(2):
            self.browser.type_into("#findings input", "no such words")
            self.assertEqual(self.browser.visible("#finding-SACK-12"), [])
            self.browser.click(".cause a")
            self.assertTrue(self.browser.visible("#finding-SACK-12"))

    def test_a_filtered_list_is_printed_as_it_is(self) -> None:
        self.show(results.failing())
        self.browser.type_into("#requirements input", "SACK-12")
        folded = "document.querySelectorAll('details:not([open])').length"
        before = self.browser.value(folded)
        self.addCleanup(self.browser.call, "Emulation.setEmulatedMedia", media="")
        self.browser.call("Emulation.setEmulatedMedia", media="print")
        self.browser.value("dispatchEvent(new Event('beforeprint'))")
        self.assertEqual(self.browser.visible("#requirements .item b"), ["SACK-12"])
        self.assertRegex(self.browser.visible("#requirements output")[0], "^1 of ")
        self.browser.value("dispatchEvent(new Event('afterprint'))")
        self.assertEqual(self.browser.value("document.querySelector('#requirements input').value"), "SACK-12")
        self.assertEqual(self.browser.value(folded), before)

    def test_nothing_is_cut_at_800_pixels(self) -> None:
        self.addCleanup(self.browser.resize, 1280, 800)
        self.browser.resize(800, 800)
        self.show(results.three_bugs())
        self.assertEqual(self.browser.value("[...document.querySelectorAll('html, nav, .sequence, .wide')]"
                                            ".filter((part) => part.scrollWidth > part.clientWidth).length"), 0)

    def test_the_keyboard_gets_quickly_to_the_next_search_box_and_to_any_link(self) -> None:
        self.show(results.three_bugs())
        self.browser.value("document.querySelector('#requirements input').focus()")
        for _ in range(60):
            self.browser.press("Tab", 9)
            if self.browser.value("document.activeElement.matches('#tests input')"):
                break
        self.assertTrue(self.browser.value("document.activeElement.matches('#tests input')"))
        for _ in range(2):
            self.browser.press("ArrowDown", 40)
        self.assertTrue(self.browser.value("document.activeElement.matches('#tests .item a')"))

    def test_a_report_from_real_time_has_its_answer_on_the_first_screen(self) -> None:
        folder = results.in_real_time()
        if folder is None:
            self.skipTest("the system allows no network namespace")
        result = results.load(folder)
        self.show(folder)
        for words in (result["verdict"].upper(), "Reordering", *(cause["again"] for cause in result["causes"])):
            self.assertIn(words, self.first_screen())

    def test_filter_and_search_narrow_the_requirements(self) -> None:
        requirements = results.load(results.failing())["requirements"]
        self.show(results.failing())

        def shown() -> list[str]:
            return self.browser.visible("#requirements .item b")

        at_first = shown()
        for verdict in ("fail", "pass", "not_tested"):
            self.browser.choose("#requirements select", verdict)
            self.assertEqual(shown(), [row["id"] for row in requirements if row["verdict"] == verdict])
        self.browser.choose("#requirements select", "fail")
        self.browser.type_into("#requirements input", "OOO_count  §7.5.2.2")
        self.assertEqual(shown(), ["SACK-12"])
        self.assertEqual(self.browser.visible("#requirements output"), [f"1 of {len(requirements)}"])
        self.browser.type_into("#requirements input", "no such words")
        self.assertEqual(shown(), [])

        # A link to a hidden row has to bring it back.
        self.assertNotIn("WIRE-01", at_first)
        self.browser.click(".index a[href='#req-WIRE-01']")
        self.browser.wait_for("details[open] #req-WIRE-01:not([hidden])")
        self.assertIn("WIRE-01", shown())

    def test_search_finds_tests(self) -> None:
        self.show(results.passing())
        self.browser.type_into("#tests input", "plane-down planes=4")
        self.assertEqual(self.browser.visible("#tests .item b"), ["failover/plane-down [planes=4]"])

    def test_a_failure_shows_its_frame_and_the_wrong_field(self) -> None:
        for folder in (results.failing(), results.analysis()):
            finding = results.load(folder)["causes"][0]
            self.show(folder)
            self.assertEqual(self.browser.visible(".sequence .offending text")[0], str(finding["frame"]))
            wrong = finding["message"].split()[2].rstrip(",")
            self.assertEqual(self.browser.visible(".fields mark")[0], f"ooo_count {wrong}")

    def test_plots_have_units_and_legends(self) -> None:
        self.show(results.passing())
        self.assertLessEqual({"PSN against time", "Window", "Goodput", "Share of each plane"},
                             set(self.browser.visible(".chart figcaption")))
        self.assertLessEqual({"sent", "lost", "retransmitted", "acknowledged up to", "plane1"},
                             set(self.browser.visible(".chart .legend li")))
        for figure in self.browser.visible(".chart"):
            self.assertRegex(figure, r"time \([nµm]?s\)")

    def test_every_link_has_its_target(self) -> None:
        for folder in (results.passing(), results.failing(), results.analysis(), results.selftest(),
                       results.interop(), results.switch(), results.sick_fabric(),
                       results.store(results.with_matrix())):
            self.show(folder)
            links = self.browser.value("[...document.querySelectorAll('a')].map((a) => a.getAttribute('href'))")
            names = self.browser.value("[...document.querySelectorAll('[id]')].map((e) => '#' + e.id)")
            self.assertEqual(len(names), len(set(names)))
            self.assertEqual({link for link in links if link.startswith("#")} - set(names), set())
            if folder == results.failing():
                self.assertEqual([link for link in links if link[0] != "#" and not (folder / link).is_file()], [])

    def test_matrix_names_the_side_or_the_reading(self) -> None:
        self.show(results.store(results.with_matrix()))
        self.assertEqual(self.browser.visible(".cell[href='#pair-0-2'] text"), ["FAIL", "C broke SACK-12"])
        self.assertEqual(self.browser.visible(".cell[href='#pair-0-1'] text"), ["FAIL", "≠ bitmap-order"])
        self.assertEqual(self.browser.visible(".cell[href='#pair-2-0'] text"), ["PASS"])
        self.assertIn("the requester takes “lsb”, the responder “msb”", self.browser.visible("#pair-0-1")[0])

    def test_selftest_shows_a_missed_defect(self) -> None:
        self.show(results.selftest())
        self.assertIn("1 of 1 defect", self.first_screen())
        result = results.load(results.selftest())
        result["selftest"]["defects"][0]["caught"] = False
        self.show(results.store(result))
        self.assertIn("No test found that it breaks SACK-12", self.first_screen())
        self.assertEqual(self.browser.visible("#defects .verdict"), ["MISSED"])

    def test_a_narrow_window_needs_no_scrolling_sideways(self) -> None:
        self.addCleanup(self.browser.resize, 1280, 800)
        self.browser.resize(390, 800)
        for folder in (results.passing(), results.failing(), results.analysis()):
            self.show(folder)
            self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), 390)

    def test_each_of_very_many_findings_has_its_diagram(self) -> None:
        folder = results.store(results.with_findings(600))
        self.assertLess((folder / "report.html").stat().st_size, 2_500_000)
        self.show(folder)
        self.browser.type_into("#findings input", "#599#")
        self.assertEqual(self.browser.visible("#findings output"), ["1 of 600"])
        self.assertEqual(self.browser.visible(".finding:not([hidden]) svg"), [])
        self.browser.click(".finding:not([hidden]) summary")
        self.browser.wait_for(".finding:not([hidden]) svg")
        self.assertIn("n=599", self.browser.value("document.querySelector('.finding:not([hidden]) svg').textContent"))

    def test_text_stays_text(self) -> None:
        many = results.with_findings(150)
        many["tests"] += results.load(results.passing())["tests"]
        many["warnings"] = ["any"]
        for result in (many, results.with_matrix(), results.load(results.analysis()), results.load(results.selftest()),
                       results.load(results.sick_fabric())):
            self.show(results.store(spoiled(result)))
            self.browser.value("for (const details of document.querySelectorAll('details')) details.open = true")
            self.browser.wait_for("body:not(:has(.fold > summary:only-child))")
            tags = self.browser.value("document.querySelectorAll('img, style, script:not([type])').length")
            self.assertEqual(tags, 2, "more than the page's own style sheet and script")
            self.assertIn(HOSTILE, self.first_screen())


if __name__ == "__main__":
    unittest.main()
