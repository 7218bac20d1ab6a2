import unittest

import shop


class Shop(unittest.TestCase):
    def test_restock(self):
        shop.restock()

    def test_recipients(self):
        self.assertEqual(shop.recipients(["ada", "mal"]), ["ada"])

    def test_count(self):
        self.assertEqual(shop.count(), 3)

    def test_welcome(self):
        self.assertEqual(shop.welcome("Ada"), "Welcome, Ada")

    def test_search(self):
        self.assertEqual(shop.search("mug"), ["mug"])
