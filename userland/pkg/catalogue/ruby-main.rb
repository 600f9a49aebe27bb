# What the `ruby` executable does around a script: options, exit handlers and the exit status.
lambda do
  Dir.chdir(ENV["PWD"])
  handlers, lines, libraries, loops = [], [], [], nil
  Kernel.send(:remove_method, :at_exit)
  Kernel.send(:define_method, :at_exit) { |&handler| handlers.push(handler).last }
  Kernel.send(:module_function, :at_exit)

  main = lambda do
    while ARGV.first&.match?(/\A-./) && (word = ARGV.shift) != "--"
      value = -> { word.size > 2 ? word[2..] : ARGV.shift || abort("ruby: missing argument for #{word}") }
      case word
      when "-v", "--version" then puts RUBY_DESCRIPTION; exit if ARGV.empty?
      when /\A-e/ then lines << value.call
      when /\A-r/ then libraries << value.call
      when /\A-I/ then $LOAD_PATH.unshift(File.expand_path(value.call))
      when /\A-([npw])(.*)/m
        $1 == "w" ? $VERBOSE = true : loops = $1
        ARGV.unshift("-#{$2}") unless $2.empty?
      else abort "ruby: invalid option #{word} (there are -e, -I, -n, -p, -r, -v and -w)"
      end
    end
    libraries.each { |library| require library }
    $0 = name = lines.empty? ? ARGV.shift || "-" : "-e"
    abort "ruby: No such file or directory -- #{name} (LoadError)" unless name[0] == "-" || File.exist?(name)
    source = lines.any? ? lines.join("\n") : name == "-" ? STDIN.read : File.read(name)
    source, data = source.split(/^__END__\r?\n/, 2)
    (require "stringio"; Object.const_set(:DATA, StringIO.new(data))) if data
    source = "while gets; #{source}\n#{"print" if loops == "p"}; end" if loops
    RubyVM::InstructionSequence.compile(source || "", name, File.expand_path(name)).eval
  end

  status = 0
  handlers << main
  while (step = handlers.pop)
    begin
      step.call
    rescue SystemExit => ending
      status = ending.status
    rescue Exception => failure
      failure.set_backtrace(failure.backtrace.take_while { |frame| !frame.match?(/\A-?eval|InstructionSequence/) })
      STDOUT.flush
      STDERR.write(failure.full_message(highlight: false))
      status = 1
    end
  end
  ObjectSpace.each_object(IO) { |file| file.flush rescue nil }
  status
end.call
