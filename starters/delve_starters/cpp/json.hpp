// A small JSON reader: turn.view["players"][0]["pouch"].integer()
//
// A slip, such as a misspelt field, throws an error that names it. The error is then in the bot's log.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// One JSON value. An array or an object can be looped over: for (const Json& player : view["players"])
class Json {
 public:
  static Json parse(std::string_view source) {
    Json value;
    value.read(source);
    return value;
  }

  // An optional field that is not set is null.
  bool is_null() const { return type_ == Type::kNull; }
  bool boolean() const { return token(Type::kBoolean, "true or false") == "true"; }
  int integer() const { return std::stoi(token(Type::kNumber, "a number")); }
  std::uint64_t integer64() const { return std::stoull(token(Type::kNumber, "a number")); }
  double number() const { return std::stod(token(Type::kNumber, "a number")); }
  const std::string& text() const { return token(Type::kString, "a string"); }
  // Whether it is this string. An enum's value is its name, as in action["kind"].is("KIND_SEEK").
  bool is(std::string_view name) const { return type_ == Type::kString && token_ == name; }

  int size() const { return static_cast<int>(items_.size()); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  const Json& operator[](int index) const { return items_.at(index); }
  const Json& operator[](std::string_view key) const { return items_[index_of(key)]; }
  bool has(std::string_view key) const { return find(key) != end(); }
  // Moves a field out of an object, which is quicker than copying it.
  Json take(std::string_view key) { return std::move(items_[index_of(key)]); }

 private:
  enum class Type { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Type type_ = Type::kNull;
  std::string key_;    // Its name, if it is a field of an object.
  std::string token_;  // A string's content, or a number or a boolean as it was written.
  std::vector<Json> items_;

  [[noreturn]] void fail(const std::string& problem) const {
    throw std::runtime_error((key_.empty() ? "A JSON value" : '"' + key_ + '"') + " " + problem + ".");
  }

  const std::string& token(Type wanted, const char* name) const {
    if (type_ != wanted) fail(std::string(is_null() ? "is null, not " : "is not ") + name);
    return token_;
  }

  std::vector<Json>::const_iterator find(std::string_view key) const {
    return std::find_if(begin(), end(), [key](const Json& item) { return item.key_ == key; });
  }

  std::size_t index_of(std::string_view key) const {
    if (const auto found = find(key); found != end()) return found - begin();
    const std::string missing = "has no field \"" + std::string(key) + '"';
    if (type_ != Type::kObject) fail((is_null() ? "is null, so it " : "is not an object, so it ") + missing);
    std::string fields;
    for (const Json& item : items_) fields += (fields.empty() ? ". It has " : ", ") + item.key_;
    fail(missing + fields);
  }

  // Each function below reads from the front of `rest`, and removes what it has read.

  void read(std::string_view& rest) {
    if (accept(rest, '"')) {
      type_ = Type::kString;
      read_string(rest, token_);
    } else if (accept(rest, '[')) {
      type_ = Type::kArray;
      read_items(rest, ']');
    } else if (accept(rest, '{')) {
      type_ = Type::kObject;
      read_items(rest, '}');
    } else {
      std::size_t length = 0;
      while (length < rest.size() && !ends_token(rest[length])) ++length;
      const std::string_view word = consume(rest, std::max<std::size_t>(length, 1));
      token_ = word;
      type_ = word == "null" ? Type::kNull : word == "true" || word == "false" ? Type::kBoolean : Type::kNumber;
    }
  }

  void read_items(std::string_view& rest, char closing) {
    if (accept(rest, closing)) return;
    items_.reserve(8);
    do {
      Json& item = items_.emplace_back();
      if (type_ == Type::kObject) {
        expect(rest, '"');
        read_string(rest, item.key_);
        expect(rest, ':');
      }
      item.read(rest);
    } while (accept(rest, ','));
    expect(rest, closing);
  }

  // Reads up to the closing quote, into UTF-8.
  static void read_string(std::string_view& rest, std::string& text) {
    while (true) {
      std::size_t length = 0;
      while (length < rest.size() && rest[length] != '"' && rest[length] != '\\') ++length;
      text += consume(rest, length);
      if (consume(rest, 1) == "\"") return;
      const char escape = consume(rest, 1)[0];
      if (escape == 'u') {
        append_utf8(read_code_point(rest), text);
      } else {
        const std::size_t index = std::string_view("bfnrt").find(escape);
        text += index == std::string_view::npos ? escape : "\b\f\n\r\t"[index];
      }
    }
  }

  // Reads what follows \u. A character above U+FFFF is written as two such escapes.
  static int read_code_point(std::string_view& rest) {
    const int first = std::stoi(std::string(consume(rest, 4)), nullptr, 16);
    if (first < 0xD800 || first > 0xDBFF) return first;
    const int second = std::stoi(std::string(consume(rest, 6).substr(2)), nullptr, 16);
    return 0x10000 + (first - 0xD800) * 0x400 + (second - 0xDC00);
  }

  static void append_utf8(unsigned code, std::string& text) {
    constexpr unsigned kFirstBits[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(kFirstBits[more] + (code >> (6 * more)));
    while (more-- > 0) text += static_cast<char>(0x80 + (code >> (6 * more)) % 0x40);
  }

  static bool ends_token(char letter) { return letter == ',' || letter == ']' || letter == '}' || letter <= ' '; }

  static std::string_view consume(std::string_view& rest, std::size_t length) {
    if (length > rest.size()) throw std::runtime_error("The JSON ends too soon.");
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(length);
    return taken;
  }

  // Skips any spaces, and then `letter` if that is next.
  static bool accept(std::string_view& rest, char letter) {
    while (!rest.empty() && rest[0] <= ' ') rest.remove_prefix(1);
    if (rest.empty() || rest[0] != letter) return false;
    rest.remove_prefix(1);
    return true;
  }

  static void expect(std::string_view& rest, char letter) {
    if (!accept(rest, letter)) throw std::runtime_error(std::string("The JSON lacks a ") + letter + ".");
  }
};
