// Puts schemas and calls to llama.cpp's converter and grammar engine. process.mjs has the protocol.

#include <algorithm>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#if __has_include("llama-grammar.h")
#include "json-schema-to-grammar.h"
#include "llama-grammar.h"
#include "llama-vocab.h"
using Json = common_json;
// In place of the rest of the library. Only a grammar that names tokens needs a vocabulary.
void ggml_abort(const char *, int, const char *, ...) { std::abort(); }
int32_t llama_vocab::tokenize(const char *, int32_t, llama_token *, int32_t, bool, bool) const { std::abort(); }
#else
// conda-forge's libraries export these, but it ships no header for them.
#include <nlohmann/json.hpp>
using Json = nlohmann::ordered_json;
struct llama_grammar;
struct llama_grammar_element;
struct llama_vocab;
std::string json_schema_to_grammar(const Json &, bool force_gbnf);
llama_grammar *llama_grammar_init_impl(const llama_vocab *, const char *text, const char *root, bool lazy,
                                       const char **, size_t, const int *, size_t);
void llama_grammar_free_impl(llama_grammar *);
void llama_grammar_accept_str(llama_grammar &, const std::string &);
std::vector<std::vector<const llama_grammar_element *>> &llama_grammar_get_stacks(llama_grammar *);
#endif

using Grammar = std::unique_ptr<llama_grammar, decltype(&llama_grammar_free_impl)>;

static Grammar parse(const std::string &text) {
  llama_grammar *grammar = llama_grammar_init_impl(nullptr, text.c_str(), "root", false, nullptr, 0, nullptr, 0);
  if (!grammar) throw std::runtime_error("its own grammar does not parse");
  return {grammar, llama_grammar_free_impl};
}

static bool accepts(const std::string &text, const std::string &call) {
  const Grammar grammar = parse(text);
  try {
    llama_grammar_accept_str(*grammar, call);
  } catch (const std::runtime_error &) {
    return false;
  }
  const auto &stacks = llama_grammar_get_stacks(grammar.get());
  return std::any_of(stacks.begin(), stacks.end(), [](const auto &stack) { return stack.empty(); });
}

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    std::string schema, answer = "compiled ";
    std::getline(fields, schema, '\t');
    try {
      const std::string text = json_schema_to_grammar(Json::parse(schema), true);
      parse(text);
      for (std::string call; std::getline(fields, call, '\t');) answer += accepts(text, call) ? '1' : '0';
    } catch (const std::exception &error) {
      answer = std::string("refused ") + error.what();
      std::replace(answer.begin(), answer.end(), '\n', ' ');
    }
    std::cout << answer << std::endl;
  }
}
