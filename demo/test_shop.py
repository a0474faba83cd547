import unittest

from click.testing import CliRunner

from shop.cli import main


def shop(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False).output


class Commands(unittest.TestCase):
    def test_orders(self):
        self.assertIn("1046  Priya Nair    1 x Rooibos", shop("orders"))

    def test_invoice(self):
        self.assertIn("4 x Assam: 30.00", shop("invoice", "1041"))

    def test_sales(self):
        self.assertEqual(shop("sales").split()[:2], ["Sencha", "77.0"])

    def test_restock(self):
        self.assertEqual(shop("restock").split()[:2], ["Assam", "3"])

    def test_backup(self):
        self.assertEqual(shop("backup", "sqlite://"), "Copied 6 orders.\n")
